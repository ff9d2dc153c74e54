"""Weights and labels from what events carry: the fields of tracepoints, and the addresses of data."""

import json
import re
from collections import Counter

import pprof_file
from harness import FIXTURES, Case, needs
from live import LiveCase
from perf_data import ADDR, CGROUP, PERIOD, RAW, TRACEPOINT, USER, USUAL_FIELDS, Event, Recording

FIELDS = [("int dfd", 8, 8, False), ("size_t count", 16, 8, False), ("short delta", 24, 2, True),
          ("char comm[6]", 26, 6, False), ("__data_loc char[] path", 32, 4, False),
          ("__rel_loc char[] note", 36, 4, False), ("const void * buf", 40, 8, False),
          ("__u8 saddr[4]", 48, 4, False)]


def tracepoint(name="io:put", config=7, fields=USUAL_FIELDS | RAW, **settings):
    return Event(name, TRACEPOINT, config, fields, **{"period": 1, **settings})


def raw_data(recording, dfd=3, count=10, delta=1, comm=b"cat", path=b"/a", config=7):
    return recording.pack("H6xQQh6sIIQ4B", config, dfd, count, delta, comm, len(path) + 1 << 16 | 55,
                          3 << 16 | 12, 0xffff888000001000, 65, 66, 0, 1) + b"hi\0" + path + b"\0"


def recording_of(*samples, event=None, **settings):
    recording = Recording(event or tracepoint(), **settings)
    recording.formats({recording.events[0]: FIELDS})
    recording.comm("app")
    for values in samples:
        recording.sample([USER, 0x1000], raw=raw_data(recording, **values))
    return recording


class FieldCase(Case):
    def by_frame(self, *arguments):
        """The weight under each frame that --field makes."""
        sums = Counter()
        for stack, weight in self.folded("--group", "none", *arguments).items():
            sums[stack[0]] += weight
        return sums

    def refusal(self, *arguments):
        return self.perfconv(*arguments, "-f", "report", status=1).stderr


class BuiltRecordings(FieldCase):
    def write(self, *samples, name="perf.data", **settings):
        return recording_of(*samples, **settings).write(self.dir / name)

    def test_each_kind_of_field_in_either_byte_order(self):
        expected = {"dfd": "-100", "count": "0xffffffffffffffff", "delta": "-2", "field.comm": "abcdef",
                    "path": "/etc/é", "note": "hi", "buf": "0xffff888000001000", "saddr": "[65,66,0,1]"}
        values = {"dfd": 0xffffff9c, "count": 2**64 - 1, "delta": -2, "comm": b"abcdef",
                  "path": "/etc/é".encode()}
        for big_endian in (False, True):
            self.write(values, {"path": b""}, big_endian=big_endian)
            for key, value in expected.items():
                with self.subTest(big_endian=big_endian, key=key):
                    self.assertIn(f"{key}={value}", self.by_frame("--field", key.removeprefix("field.")))
            self.assertEqual(self.by_frame("--field", "path", "--where", "dfd=3"), {"path=[empty]": 1})

    def test_simpleperf_has_its_formats_inside_a_record(self):
        for kind in (66, 32777):
            recording = recording_of({"dfd": 5})
            formats = recording.features.pop(1)
            body = recording.pack("I", len(formats)) + formats
            recording.records.insert(0, recording.framed(kind, body + bytes(-len(body) % 8)))
            recording.write(self.dir / "perf.data")
            self.assertEqual(self.by_frame("--field", "dfd"), {"dfd=5": 1})

    def test_a_weight_has_its_unit_and_is_never_negative(self):
        self.write({"count": 5, "delta": -22}, {"count": 2**64 - 1, "delta": 9}, {"count": 2, "delta": -1})
        for field, weight, unit, negative in (("count", 7, "bytes", 1), ("delta", 9, "count", 2)):
            told = self.summary("--weight", field, "-o", "a.pb")
            archive = pprof_file.read(self.dir / "a.pb")
            self.assertEqual(archive.sample_types[1], (f"io_put/{field}", unit))
            self.assertEqual([list(sample.values) for sample in archive.samples], [[3, weight]])
            self.assertIn(("negative_weights", negative),
                          [(found["code"], found.get("count")) for found in told["findings"]])

    def test_a_sample_stands_for_its_period_unless_every_hit_was_taken(self):
        for event, weight in ((tracepoint(period=50, fields=USUAL_FIELDS & ~PERIOD | RAW), 500),
                              (tracepoint(period=50, flags=("sample_id_all", "freq")), 500),
                              (tracepoint(period=50), 10)):
            self.write({"count": 10}, event=event)
            self.assertEqual(self.by_frame("--weight", "count").total(), weight)

    def test_every_format_has_the_weights_and_the_labels(self):
        self.write({"dfd": 0, "count": 700}, {"dfd": 4, "count": 31}, {"dfd": 4, "count": 11})
        outputs = ("a.pb.gz", "a.svg", "a.speedscope.json", "a.json", "a.fxprof", "a.html", "a.md")
        self.perfconv("--weight", "count", "--field", "dfd", "--timestamps",
                      *(word for name in outputs for word in ("-o", name)))
        weights = Counter()
        for sample in pprof_file.read(self.dir / "a.pb.gz").samples:
            weights[sample.labels["dfd"]] += sample.values[1]
        self.assertEqual(weights, {0: 700, 4: 42})
        self.assertEqual(self.by_frame("a.pb.gz", "perf.data", "--weight", "count", "--field", "dfd"),
                         {"dfd=0": 1400, "dfd=4": 84})
        events = json.loads((self.dir / "a.json").read_text())["traceEvents"]
        self.assertEqual([(event["args"]["fields"], event["args"]["weight"]) for event in events
                          if event["ph"] == "I"], [("dfd=0", 700), ("dfd=4", 31), ("dfd=4", 11)])
        for name, text in (("a.svg", "dfd=4"), ("a.speedscope.json", "dfd=4"), ("a.html", '["dfd","4"]'),
                           ("a.md", "742")):
            self.assertTrue(text in (self.dir / name).read_text(), name)
        self.assertRegex(self.perfconv("a.pb.gz", "--by", "dfd", "-f", "report").stdout, r"(?m) 42  .*\b4$")

    def test_fields_join_the_cgroup_and_make_no_threads(self):
        recording = recording_of(event=tracepoint(fields=USUAL_FIELDS | RAW | CGROUP))
        recording.cgroup(9, "/web")
        for count in range(3000):
            recording.sample([USER, 0x1000], raw=raw_data(recording, count=count), cgroup=9)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.by_frame("--field", "count", "--where", "cgroup=/web"),
                         {f"count={count}": 1 for count in range(3000)})

    def test_the_event_that_has_the_field_is_the_one_shown(self):
        clock, put = Event(), tracepoint()
        recording = Recording(clock, put)
        recording.formats({put: FIELDS})
        recording.sample([USER, 0x1000])
        recording.sample([USER, 0x1000], raw=raw_data(recording), event=put)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.summary("--weight", "count")["metric"], "io:put/count")
        self.assertEqual(self.summary("--by", "path")["metric"], "io:put")
        self.assertEqual(self.summary("--by", "path", "-e", "cpu")["metric"], "cpu")
        self.assertIn("cpu-clock has no fields", self.refusal("--weight", "count", "-e", "cpu"))

    def test_a_wrong_name_lists_the_fields(self):
        self.write({})
        for options in ("--weight size", "--weight path", "--by size", "--where size=1", "--field size",
                        "--field size perf.data perf.data"):
            self.assertIn("io:put has dfd, count, delta, field.comm, path, note, buf, saddr",
                          self.refusal(*options.split()))
        self.assertIn("perf record -d", self.refusal("--by", "data"))
        self.perfconv("-o", "plain.pb.gz")
        self.assertIn("read from the perf.data", self.refusal("plain.pb.gz", "--weight", "count"))

    def test_data_that_is_short_or_of_another_event_gives_no_value(self):
        recording = recording_of({})
        recording.sample([USER, 0x1000], raw=raw_data(recording)[:12])
        recording.sample([USER, 0x1000], raw=raw_data(recording, config=8))
        recording.write(self.dir / "perf.data")
        told = self.summary("--weight", "count", "--field", "path")
        self.assertEqual(self.by_frame("--weight", "count").total(), 10)
        self.assertEqual({found["detail"]: found["count"] for found in told["findings"]
                          if found["code"] == "field_unreadable"}, {"count": 2, "path": 2})

    def test_memory_follows_forks_and_execs(self):
        recording = Recording(Event("page-faults", config=2, fields=USUAL_FIELDS | ADDR, period=1))
        recording.mmap(0x10000, 0x1000, "/srv/table.db", executable=False)
        recording.fork(101)
        recording.mmap(0x10000, 0x1000, "//anon", executable=False)
        recording.sample([USER, 1], addr=0x10008)
        recording.sample([USER, 1], addr=0x10008, pid=101, period=2)
        recording.comm("other", is_exec=True, pid=101)
        recording.sample([USER, 1], addr=0x10008, pid=101, period=4)
        recording.sample([USER, 1], addr=0xffff888000001000, period=8)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.by_frame("--field", "data"),
                         {"data=[anon]": 1, "data=/srv/table.db": 2, "data=[unknown]": 4, "data=[kernel]": 8})


@needs("gcc")
class RealRecordings(FieldCase, LiveCase):
    def build(self, *flags):
        self.command("gcc", "-O1", "-g", "-pthread", *flags, FIXTURES / "questions/traffic.c",
                     "-o", "traffic")
        return "./traffic"

    def test_bytes_by_function_and_by_descriptor(self):
        self.need_tracepoints()
        events = ("-e", "syscalls:sys_enter_write,syscalls:sys_exit_write")
        with open(self.dir / "piped.data", "wb") as piped:
            self.record("-m", "16M", "--call-graph", "dwarf,1024", self.build(), events=events, output="-",
                        stdout=piped)
        stacks = self.folded("piped.data", "--weight", "count", "--hide", "libc")
        self.assertEqual({stack[-1]: weight for stack, weight in stacks.items()},
                         {"write_dump": 1000000, "write_log": 10000, "write_to_nothing": 35})
        self.assertEqual(self.by_frame("piped.data", "--weight", "count", "--field", "fd"),
                         {"fd=20": 10000, "fd=21": 1000000, "fd=99": 35})
        self.assertIn("sys_exit_write/ret: 1010000 bytes in 1025 samples",
                      self.perfconv("piped.data", "--weight", "ret", "-f", "report").stdout)
        self.assertEqual(self.by_frame("piped.data", "-e", "sys_exit_write", "--field", "ret"),
                         {"ret=10": 1000, "ret=50000": 20, "ret=-9": 5})

    def test_fields_are_those_of_perf_script(self):
        self.need_tracepoints()
        self.record("-m", "4M", "sh", "-c", f"{self.build()}; /bin/true",
                    events=("-e", "kmem:kmalloc,sched:sched_process_exec,sched:sched_process_fork"))
        printed = self.command("perf", "script", "-F", "event,trace").stdout
        for event, field in (("kmalloc", "bytes_req"), ("kmalloc", "bytes_alloc"), ("kmalloc", "node"),
                             ("sched_process_exec", "filename"), ("sched_process_fork", "child_comm")):
            self.assertEqual(self.by_frame("-e", event, "--field", field, "--weight", "samples"),
                             Counter(re.findall(rf":{event}: .*?\b({field}=\S+)", printed)))

    def test_page_faults_by_variable(self):
        for flags in ((), ("-no-pie",), ("-static",)):
            with self.subTest(flags):
                self.record("-d", "-c", "1", "-g", self.build(*flags), events=("-e", "page-faults:u"))
                self.assertEqual(self.by_frame("--field", "data", "--focus", "^touch$"),
                                 {"data=index_table": 300, "data=settings": 8, "data=[heap]": 50,
                                  "data=[anon]": 40, f"data={self.dir}/traffic": 6, "data=[stack]": 20,
                                  "data=[thread_stack]": 20})
