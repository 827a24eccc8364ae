# Any image with Python 3.11 or later, venv and useradd will do as a base.
ARG BASE_IMAGE=docker.io/library/python:3.13-slim

FROM ${BASE_IMAGE} AS build
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/bcemo UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# Dependencies first, so that a change to the code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --extra postgresql --no-install-project
COPY . .
RUN /opt/uv/bin/uv sync --frozen --no-dev --extra postgresql --no-editable

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --home-dir /data bcemo && install -d -o bcemo -m 700 /data
COPY --from=build /opt/bcemo /opt/bcemo
ENV PATH=/opt/bcemo/bin:/usr/local/bin:/usr/bin:/bin
# On this address the server starts only if BCEMO_TOKEN is set.
ENV BCEMO_HOST=0.0.0.0 BCEMO_DATABASE=sqlite:////data/runs.db BCEMO_METRICS_PORT=9090
USER 10001
VOLUME /data
EXPOSE 50051 8080 9090
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s CMD ["python", "-m", "bcemo_server.probe"]
ENTRYPOINT ["bcemo-server"]
