"""The Account page."""

import gradio as gr

from core.errors import RelmarkError
from db.users import User
from webapp.pages.wiring import Wiring
from webapp.rendering import render
from webapp.services import accounts


def build(wiring: Wiring, tab: gr.Tab) -> None:
    with gr.Column(elem_classes=["sheet", "narrow"]):
        heading = gr.HTML()
        current = gr.Textbox(label="Current password", type="password", visible=False)
        new = gr.Textbox(label="New password", type="password")
        save = gr.Button("Set password", variant="primary")

    with gr.Column(elem_classes=["sheet", "narrow"]):
        tokens = gr.HTML()
        with gr.Row():
            new_token, revoke = gr.Button("New token"), gr.Button("Revoke all")

    def show_tokens(user: User, token: str | None = None) -> str:
        return render("tokens", count=accounts.token_counts(wiring.home).get(user.id, 0), token=token)

    def make_token(user: User) -> str:
        return show_tokens(user, accounts.issue(wiring.home, user, "token"))

    def revoke_tokens(user: User) -> str:
        accounts.revoke(wiring.home, user, "token")
        return show_tokens(user)

    def show(user: User) -> list[object]:
        return [render("account", user=user), gr.Textbox(visible=user.password_hash is not None)]

    def set_password(user: User, current: str, new: str) -> None:
        if user.password_hash and not accounts.with_password(wiring.home, user.name, current or ""):
            raise RelmarkError("The current password is wrong.")
        accounts.set_password(wiring.home, user, new or "")

    wiring.for_anyone_logged_in(tab.select, show_tokens, [], [tokens])
    wiring.for_anyone_logged_in(new_token.click, make_token, [], [tokens])
    wiring.for_anyone_logged_in(revoke.click, revoke_tokens, [], [tokens])
    wiring.for_anyone_logged_in(tab.select, show, [], [heading, current])
    # Without the queue, the reply comes on the request itself, which was let in before the login ended.
    wiring.for_anyone_logged_in([save.click, new.submit], set_password, [current, new], queue=False).success(
        None, js="() => { location.href = 'login'; }"
    )
