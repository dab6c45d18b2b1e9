import json
import subprocess
import urllib.request

import pytest
from confluent_kafka import Producer

FREE_PORTS = "--port 0 --kafka-port 0 --nsq-port 0 --nsq-http-port 0 --lookup-port 0".split()


@pytest.fixture(scope="session")
def sluice(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sluice")
    (directory / "sluice.yaml").write_text("topics: [{ name: orders, partitions: 3 }]")
    command = ["sluice", "--config", "sluice.yaml", "--headless", "--log-format", "json", *FREE_PORTS]
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE) as process:
        yield json.loads(process.stdout.readline())
        process.terminate()


def test_orders_are_taken_while_a_node_is_down(sluice):
    producer = Producer({"bootstrap.servers": ",".join(sluice["addresses"]["kafka"])})
    stop = f"{sluice['url']}/api/v1/clusters/local/nodes/1/stop"
    urllib.request.urlopen(urllib.request.Request(stop, method="POST"))
    errors = []
    producer.produce("orders", b"tea", on_delivery=lambda error, _: errors.append(error))
    producer.flush(30)
    assert errors == [None]
