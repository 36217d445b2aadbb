# Stands in for a curl image, since the native cluster can pull none.
ARG BASE=curlimages/curl:8.16.0
FROM ${BASE}
RUN curl --version
