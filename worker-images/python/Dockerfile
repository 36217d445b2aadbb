# The image behind run.python, run.llm and run.http.
ARG BASE=python:3.11-slim

FROM ${BASE} AS sdk
COPY reeve_worker /opt/reeve/reeve_worker
RUN python3 -m compileall -q /opt/reeve && chmod -R a+rX /opt/reeve

FROM ${BASE}
# Official images ship no bytecode, and a worker's read-only root would compile these on every start.
RUN python3 -c "import decimal, http.client, json, linecache, runpy, ssl, traceback, urllib.request, dataclasses, encodings.idna"
COPY --from=sdk /opt/reeve /opt/reeve
ENV PYTHONPATH=/opt/reeve PYTHONUNBUFFERED=1
USER 65532:65532
ENTRYPOINT ["python3", "-m", "reeve_worker"]
