"""File inputs that take uploads alone."""

from typing import Any

import gradio as gr
from gradio_client.utils import is_http_url_like


def uploaded_files(label: str, **options: Any) -> gr.File:
    return _refusing_addresses(gr.File(label=label, file_count="multiple", height=150, **options))


def folder_button(label: str, **options: Any) -> gr.UploadButton:
    return _refusing_addresses(gr.UploadButton(label, file_count="directory", **options))


def _refusing_addresses[Input: (gr.File, gr.UploadButton)](component: Input) -> Input:
    """Gradio fetches any address that is given in place of an upload, before a handler can check the role."""
    move_to_cache = component.async_move_resource_to_block_cache

    async def refuse_addresses(path: Any) -> str | None:
        if is_http_url_like(str(path)):
            raise gr.Error("Upload the file; addresses are not fetched.", print_exception=False)
        return await move_to_cache(path)

    component.async_move_resource_to_block_cache = refuse_addresses  # type: ignore[method-assign, assignment]
    return component
