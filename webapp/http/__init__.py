"""The HTTP application around the Gradio pages."""
