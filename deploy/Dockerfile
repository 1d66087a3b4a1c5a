# From the repository's root: docker build -f deploy/Dockerfile [--build-arg GPU=1] .
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev libmariadb-dev pkg-config
RUN python -m venv /opt/beautyclinic
ENV PATH=/opt/beautyclinic/bin:$PATH PIP_NO_CACHE_DIR=1
COPY deploy/requirements.txt /tmp/
RUN pip install -r /tmp/requirements.txt
ARG GPU=""
RUN if [ -n "$GPU" ]; then pip install -c /tmp/requirements.txt "tensorflow[and-cuda]"; fi
COPY . /source
RUN pip install --no-deps /source

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends libmariadb3 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home clinic && install -d -o clinic -m 700 /data /models
COPY --from=build /opt/beautyclinic /opt/beautyclinic
ENV PATH=/opt/beautyclinic/bin:$PATH BEAUTYCLINIC_HOME=/data BEAUTYCLINIC_MODELS=/models
USER clinic
ENTRYPOINT ["beautyclinic"]
