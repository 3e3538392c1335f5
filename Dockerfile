FROM python:3.11-slim

RUN useradd --system --uid 10001 portal && install -d -o portal -m 700 /data

COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

USER portal
WORKDIR /data
ENV PORTAL_DATA_DIR=/data
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["portal", "serve", "--host", "0.0.0.0"]
