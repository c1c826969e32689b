"""The prompt-tuned model, trained on a project's labels."""
