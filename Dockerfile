FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY bot bot
COPY scheduler scheduler
COPY storage storage
RUN pip install --no-cache-dir --constraint requirements.txt ".[postgres,matrix]" \
    && useradd --create-home terminbot \
    && install -d -o terminbot -m 700 /data

USER terminbot
WORKDIR /data
# No VOLUME, which Railway refuses. Instead the bot checks at its start that one is mounted.
ENV TERMINBOT_IMAGE=1 DATABASE_URL=sqlite:////data/terminbot.db
ENTRYPOINT ["terminbot"]
CMD ["run"]
