"""Recordings that were cut, killed or damaged."""

import gzip
import random
import resource

from harness import FIXTURES, SANITIZED, Case
from perf_data import USER, Recording

SAMPLES = 12


def counted():
    """A recording, and the size of each of its samples, which are its last records."""
    recording = Recording()
    recording.comm("app")
    for _ in range(SAMPLES):
        recording.sample([USER, 0x1000, 0x2000])
    return recording, len(recording.records[-1])


def confine():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    if not SANITIZED:  # a sanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


class Damage(Case):
    def assert_yields(self, content, samples, warning):
        (self.dir / "perf.data").write_bytes(content)
        summary = self.summary("--strict", status=3)
        self.assertEqual(summary["events"][0]["samples"], samples)
        self.assertRegex("\n".join(summary["warnings"]), warning)

    def test_a_cut_recording_yields_every_whole_sample(self):
        recording, size = counted()
        for content in (recording.as_file(), recording.as_file(killed=True), recording.as_pipe()):
            first = content.index(recording.records[1])
            for whole, extra in ((1, 1), (2, 7), (3, 8), (SAMPLES - 1, size - 1)):
                end = first + whole * size
                self.assert_yields(content[:end + extra], whole, f"cut short.* offset {end} ")

    def test_a_file_that_is_cut_between_records_or_after_them_is_noticed(self):
        recording, size = counted()
        content = recording.as_file()
        self.assert_yields(content[:content.index(recording.records[1]) + 5 * size], 5, "cut short")
        self.assert_yields(content[:-1], SAMPLES, "no sample is missing")
        self.assert_yields(recording.as_file(killed=True), SAMPLES, "killed")
        self.perfconv()

    def test_a_cut_inside_compressed_data_keeps_what_can_be_unpacked(self):
        recording, size = counted()
        fifth = recording.records[5]
        for content in (recording.as_file(), recording.as_pipe()):
            stored = gzip.compress(content, compresslevel=0)
            self.assert_yields(stored[:stored.index(fifth) + size + 3], 5, "cut short")
        recording.compress(chunk_size=60000)
        content = recording.as_file()
        self.assert_yields(content[:content.index(fifth) + size + 3], 5, "cut short")

    def test_a_record_that_cannot_be_one_ends_the_reading_and_its_offset_is_named(self):
        recording, _ = counted()
        for header in (bytes(8), b"\xff" * 8, recording.pack("IHH", 9, 0, 4)):
            content = bytearray(recording.as_file())
            offset = content.index(recording.records[4])
            content[offset:offset + 8] = header
            self.assert_yields(content, 3, f"damaged at offset {offset} ")

    def test_a_sample_that_makes_no_sense_is_left_out_alone(self):
        recording, size = counted()
        content = bytearray(recording.as_file())
        offset = content.index(recording.records[4])
        content[offset + size - 32:offset + size - 24] = recording.words([2**61 + 1])  # the chain's length
        self.assert_yields(content, SAMPLES - 1, f"damaged at offset {offset} .* left out: 1")

    def test_damaged_compression_is_named(self):
        recording, _ = counted()
        recording.compress()
        recording.add(81, b"\xff" * 16)
        offset = recording.as_file().index(recording.records[-1])
        self.assert_yields(recording.as_file(), SAMPLES, f"offset {offset} .*cannot be unpacked")

    def test_a_ruined_header_is_an_error_that_names_the_cause(self):
        content = counted()[0].as_file()
        huge = (2**63).to_bytes(8, "little")
        for damaged, cause in ((content[:50], "cut short"), (content[:150], "cut short"),
                               (b"PERFFILE" + content[8:], "first format"),
                               (content[:16] + bytes(8) + content[24:], "damaged at offset"),
                               (content[:32] + huge + content[40:], "list of events"),
                               (content[:40] + huge + content[48:], "past its end"),
                               (counted()[0].as_pipe()[:16], "before it describes any event")):
            (self.dir / "perf.data").write_bytes(damaged)
            self.assertIn(cause, self.perfconv(status=1).stderr)


class Fixtures(Case):
    """Whatever is done to a real recording, the program ends by itself, soon, and in little memory."""

    def survive(self, spoil):
        paths = sorted(path for path in FIXTURES.glob("**/*.data") if path.is_file())
        self.assertTrue(paths)
        for path in paths:
            top = FIXTURES / path.relative_to(FIXTURES).parts[0]
            symfs = next(top.glob("**/symfs"), self.dir)
            for attempt in range(4 if SANITIZED else 12):
                chance = random.Random(f"{path.relative_to(FIXTURES)} {attempt}")
                (self.dir / "perf.data").write_bytes(spoil(bytearray(path.read_bytes()), chance))
                result = self.perfconv("--symfs", symfs, "-o", "out.pb", "-o", "out.json", status=None,
                                       preexec_fn=confine)
                self.assertIn(result.returncode, (0, 1), f"{path}, attempt {attempt}\n{result.stderr}")
                self.assertNotIn("out of memory", result.stderr)

    def test_cut_at_many_lengths(self):
        self.survive(lambda content, chance: content[:int(len(content) * chance.random() ** 2)])

    def test_with_damaged_bytes(self):
        def spoil(content, chance):
            # The header and the features are small, but most of the parsing is there.
            start, end = chance.choice(((0, 1000), (0, len(content)), (-4000, 0)))
            for _ in range(chance.choice((1, 8, 64))):
                at = chance.randrange(start, end) % len(content)
                content[at] = chance.choice((0, 255, chance.randrange(256)))
            return content

        self.survive(spoil)
