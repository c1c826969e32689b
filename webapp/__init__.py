"""Pages, HTTP API, commands and jobs, over services that own the transactions."""

import os

# Read by the libraries when they are imported, and inherited by the job processes.
for _name, _value in {
    "GRADIO_ANALYTICS_ENABLED": "False",
    # Gradio would otherwise summarise its last 10,000 events with pandas after each one, for a page that is off.
    "GRADIO_ANALYTICS_CACHE_FREQUENCY": "1000000",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    # Threads that spin while they wait would stall each other whenever two processes compute.
    "OMP_WAIT_POLICY": "PASSIVE",
}.items():
    os.environ.setdefault(_name, _value)
