FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY bot bot
COPY scheduler scheduler
COPY storage storage
RUN pip install --no-cache-dir --constraint requirements.txt ".[postgres]" \
    && useradd --create-home terminbot \
    && install -d -o terminbot -m 700 /data

USER terminbot
WORKDIR /data
VOLUME /data
ENV DATABASE_URL=sqlite:////data/terminbot.db
ENTRYPOINT ["terminbot"]
CMD ["run"]
