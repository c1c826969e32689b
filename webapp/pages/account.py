"""The Account page."""

import gradio as gr

from core.errors import RelmarkError
from db.users import User
from webapp.pages.wiring import Wiring
from webapp.rendering import render
from webapp.services import accounts


def build(wiring: Wiring, tab: gr.Tab) -> None:
    with gr.Column(elem_classes=["sheet", "narrow"]):
        heading = gr.HTML(padding=False)
        current = gr.Textbox(label="Current password", type="password", visible=False)
        new = gr.Textbox(label="New password", type="password")
        save = gr.Button("Set password", variant="primary")

    def show(user: User) -> list[object]:
        return [render("account", user=user), gr.Textbox(visible=user.password_hash is not None)]

    def set_password(user: User, current: str, new: str) -> None:
        if user.password_hash and not accounts.with_password(wiring.home, user.name, current or ""):
            raise RelmarkError("The current password is wrong.")
        accounts.set_password(wiring.home, user, new or "")

    wiring.for_anyone_logged_in(tab.select, show, [], [heading, current])
    # Without the queue, the reply comes on the request itself, which was let in before the login ended.
    wiring.for_anyone_logged_in([save.click, new.submit], set_password, [current, new], queue=False).success(
        None, js="() => { location.href = 'login'; }"
    )
