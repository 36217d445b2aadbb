# The shipped image has the SDK, so this adds only the dependency and the program.
ARG SDK=reeve-python:0.1.0
FROM ${SDK}
USER root
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --quiet --no-cache-dir markdown-it-py==4.0.0 mdurl==0.1.2
COPY render.py /opt/render.py
USER 65532:65532
ENTRYPOINT ["/opt/venv/bin/python", "/opt/render.py"]
