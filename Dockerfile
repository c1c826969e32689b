# docker build -t relmark .                    CPU
# docker build -t relmark:gpu --target gpu .   NVIDIA GPU; run it with --gpus all

FROM python:3.14-slim AS common
RUN useradd --create-home --uid 1000 relmark && install -d -o relmark -m 700 /data
ENV RELMARK_HOME=/data HF_HOME=/data/hub PIP_NO_CACHE_DIR=1
COPY . /source
VOLUME /data
EXPOSE 7860
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:7860/healthz')"]
ENTRYPOINT ["relmark"]
CMD ["serve", "--host", "0.0.0.0"]

FROM common AS gpu
# torch's wheels bring their CUDA libraries. faiss-cpu and faiss-gpu own the same files, so one goes first.
RUN pip install --constraint /source/constraints.txt /source \
    && pip uninstall --yes faiss-cpu \
    && pip install --constraint /source/constraints.txt faiss-gpu
USER relmark

FROM common AS cpu
# An index of CPU-only torch wheels, if you give one, saves several gigabytes.
ARG TORCH_INDEX_URL
RUN pip install --constraint /source/constraints.txt ${TORCH_INDEX_URL:+--index-url "$TORCH_INDEX_URL"} torch \
    && pip install --constraint /source/constraints.txt /source
USER relmark
