"""Gradio's look, taken from the variables in static/colours.css, which switch between light and dark."""

import gradio as gr

_COLOURS = {
    "body_background_fill": "var(--page)",
    "body_text_color": "var(--ink)",
    "body_text_color_subdued": "var(--muted)",
    "background_fill_primary": "var(--surface)",
    "background_fill_secondary": "var(--page)",
    "block_background_fill": "var(--surface)",
    "block_border_color": "var(--line)",
    "block_title_text_color": "var(--ink)",
    "block_info_text_color": "var(--muted)",
    "border_color_primary": "var(--line)",
    "input_background_fill": "var(--surface)",
    "input_border_color": "var(--line)",
    "input_border_color_focus": "var(--accent)",
    "table_even_background_fill": "var(--surface)",
    "table_odd_background_fill": "var(--surface)",
    "table_border_color": "var(--line)",
    "button_primary_background_fill": "var(--accent)",
    "button_primary_background_fill_hover": "var(--accent-strong)",
    "button_primary_text_color": "var(--on-accent)",
    "button_secondary_background_fill": "var(--surface)",
    "button_secondary_background_fill_hover": "var(--accent-wash)",
    "button_secondary_border_color": "var(--line)",
    "button_secondary_text_color": "var(--ink)",
}

# System fonts, so that nothing is fetched from elsewhere.
THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="stone",
    radius_size="md",
    font=["Inter", "system-ui", "sans-serif"],
    font_mono=["ui-monospace", "Consolas", "monospace"],
).set(
    **_COLOURS,
    **{f"{name}_dark": colour for name, colour in _COLOURS.items()},
    color_accent="var(--accent)",
    input_border_width="1px",
    button_border_width="1px",
    button_large_text_size="*text_md",
    block_title_text_weight="500",
)
