FROM python:3.11-bookworm AS build
# For a GPU worker, give the index of a CUDA build: https://pypi.org/simple has one.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/axonote
ENV PATH=/opt/axonote/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt .
RUN sed '/^# For development/,$d' requirements.txt > /tmp/requirements.txt \
    && pip install --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)" \
    && pip install --requirement /tmp/requirements.txt
COPY . .
RUN pip install '.[s3]'

FROM python:3.11-slim-bookworm
COPY --from=build /opt/axonote /opt/axonote
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home axonote \
    && install -d -o axonote -g axonote -m 700 /data /data/home /data/files /data/encoders
ENV PATH=/opt/axonote/bin:$PATH
ENV AXONOTE_HOME=/data/home
ENV HF_HOME=/data/encoders
USER axonote
WORKDIR /home/axonote
EXPOSE 8000
ENTRYPOINT ["axonote"]
CMD ["serve", "--host", "0.0.0.0"]
