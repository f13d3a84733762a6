# Serves the model that is mounted at /repository, where Hugging Face's Inference Endpoints put it.
FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY model_cards model_cards
COPY src src
RUN pip install --no-cache-dir --constraint constraints.txt ".[serve]"

RUN useradd --create-home server
USER server
EXPOSE 8000
ENTRYPOINT ["spectral-absa", "serve", "--host", "0.0.0.0", "--port", "8000"]
CMD ["--model", "/repository"]
