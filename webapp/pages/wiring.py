"""The one way in which a page's events reach the server. Hiding a control protects nothing; this does."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gradio as gr
from gradio.events import Dependency

from core.errors import RelmarkError
from db.users import Role, User
from webapp.home import Home
from webapp.services import access

Handler = Callable[..., Any]


class Wiring:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.project = gr.Textbox(visible=False)

    def for_member(self, role: Role, triggers: Any, handler: Handler, *ends: Any, **options: Any) -> Dependency:
        """The handler gets a Member of the open project, then the inputs. `ends` are the inputs and outputs."""
        return self._on(
            role.name.lower(),
            lambda user, name: access.enter(self.home, user, name, role),
            triggers,
            handler,
            *ends,
            **options,
        )

    def for_site_admin(self, triggers: Any, handler: Handler, *ends: Any, **options: Any) -> Dependency:
        """The handler gets the User, then the inputs."""

        def admit(user: User, _: str) -> User:
            access.require_site_admin(user)
            return user

        return self._on("site admin", admit, triggers, handler, *ends, **options)

    def for_anyone_logged_in(self, triggers: Any, handler: Handler, *ends: Any, **options: Any) -> Dependency:
        """The handler gets the User, then the inputs."""
        return self._on("logged in", lambda user, _: user, triggers, handler, *ends, **options)

    def _on(
        self,
        policy: str,
        admit: Callable[[User, str], object],
        triggers: Any,
        handler: Handler,
        inputs: Sequence[Any] = (),
        outputs: Sequence[Any] = (),
        *,
        with_row: bool = False,
        **options: Any,
    ) -> Dependency:
        """`with_row` passes the `data-row` that was clicked in `clickable_rows`, before the inputs."""

        def guarded(request: gr.Request, event: gr.EventData, project: str, *values: Any) -> Any:
            with _shown_as_text():
                caller = admit(request.state.user, project or "")
                return handler(caller, event.row, *values) if with_row else handler(caller, *values)

        guarded.__name__ = f"{handler.__module__.rpartition('.')[2]}_{handler.__name__.lstrip('_')}"
        defaults: dict[str, Any] = {
            "show_progress": "hidden",
            "concurrency_limit": None,
            "api_visibility": "private",
        }
        guarded.__doc__ = f"Policy: {policy}"
        event: Dependency = gr.on(triggers, guarded, [self.project, *inputs], list(outputs), **defaults | options)
        return event


def ticker() -> gr.HTML:
    """Fires `change` every second while it is on show and the server answers, unlike gr.Timer."""
    script = """clearInterval(element.ticker);
    element.ticker = setInterval(async () => {
        if (document.hidden || !element.checkVisibility()) return;
        if (await fetch("healthz").then((reply) => reply.ok, () => false)) trigger("change");
    }, 1000);"""
    return gr.HTML(js_on_load=script, elem_classes="ticker")


def clickable_rows() -> gr.HTML:
    """HTML whose `click` event gives the numbers in the `data-row` of what was clicked."""
    script = """element.addEventListener("click", (event) => {
        const row = event.target.closest("[data-row]");
        if (row) trigger("click", {row: row.dataset.row.split(",").map(Number)});
    });"""
    return gr.HTML(js_on_load=script)


def server_filled_dropdown(**options: Any) -> gr.Dropdown:
    """Gradio checks a choice against a list in the server's memory, which a restart loses. The services check it."""
    return gr.Dropdown(allow_custom_value=True, **options)


@contextmanager
def _shown_as_text() -> Iterator[None]:
    try:
        yield
    except RelmarkError as error:
        raise gr.Error(html.escape(str(error)), title="Not done", print_exception=False) from error


def confirm(message: str) -> None:
    """Gradio reads its notices as HTML."""
    gr.Success(html.escape(message), duration=4, title="Done")
