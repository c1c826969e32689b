"""The People page."""

import gradio as gr

from db.users import Role, User
from webapp.pages.wiring import Wiring, confirm
from webapp.rendering import render
from webapp.services import access, accounts, projects

_ROLES = [("Annotator", "ANNOTATOR"), ("Reviewer", "REVIEWER"), ("Admin", "ADMIN"), ("No access", "")]
_WHO_DOES_WHAT = (
    "Annotators label and add relations. Reviewers also settle disagreements and correct labels. "
    "Admins also manage data, models and rules."
)


def build(wiring: Wiring, tab: gr.Tab) -> None:
    home = wiring.home
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=320, elem_classes="sheet"):
            gr.HTML(render("heading", title="Add someone, or change a role", hint=_WHO_DOES_WHAT))
            name = gr.Textbox(label="Person's name", max_lines=1)
            role = gr.Radio(_ROLES, value="ANNOTATOR", label="Role")
            everywhere = gr.Checkbox(label="In all projects, not only the open one")
            with gr.Row():
                save = gr.Button("Set role", variant="primary")
                reset = gr.Button("New password link")
            with gr.Row():
                log_out = gr.Button("End logins and tokens")
                toggle = gr.Button("Deactivate or activate")
            link = gr.HTML()
        with gr.Column(scale=3, min_width=420):
            table = gr.HTML()

    def listing(admin: User) -> str:
        names = {project.id: project.name for project in access.projects_of(home, admin)}
        return render("people", people=accounts.everyone(home), project_names=names, tokens=accounts.token_counts(home))

    def new_link(admin: User, name: str) -> str:
        person = accounts.find(home, (name or "").strip())
        return render("invite_link", person=person, link=accounts.invite_link(home, person))

    def set_role(admin: User, project: str, name: str, role: str, everywhere: bool) -> list[str]:
        project_id = None if everywhere else projects.find(home, project).id
        person = accounts.grant(home, name or "", Role[role] if role else None, project_id)
        return [listing(admin), "" if person.password_hash or not role else new_link(admin, person.name)]

    def end_access(admin: User, name: str) -> str:
        accounts.revoke(home, accounts.find(home, (name or "").strip()), *accounts.LIFETIMES)
        confirm("Their logins, links and tokens have ended.")
        return listing(admin)

    def toggle_active(admin: User, name: str) -> str:
        person = accounts.find(home, (name or "").strip())
        accounts.set_active(home, person, not person.active)
        return listing(admin)

    wiring.for_site_admin(log_out.click, end_access, [name], [table])
    wiring.for_site_admin(toggle.click, toggle_active, [name], [table])
    wiring.for_site_admin(tab.select, listing, [], [table])
    wiring.for_site_admin([save.click, name.submit], set_role, [wiring.project, name, role, everywhere], [table, link])
    wiring.for_site_admin(reset.click, new_link, [name], [link])
