# TensorFlow's wheels bring their own CUDA libraries, so the host needs only NVIDIA's driver and
# container toolkit. See docs/deploy.md.
FROM python:3.14-slim-trixie

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /app

COPY requirements-gpu.txt ./
RUN pip install --requirement requirements-gpu.txt

COPY pyproject.toml README.md ./
COPY ansptr ansptr
COPY data data
COPY saved_models saved_models
COPY scripts scripts
RUN pip install --no-deps . \
    && useradd --create-home --uid 1000 ansptr \
    && install --directory --owner ansptr --group ansptr /data /models

USER 1000
WORKDIR /models
VOLUME ["/data", "/models"]
CMD ["sh", "/app/scripts/squad.sh", "/data", "/models/squad"]
