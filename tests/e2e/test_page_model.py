"""The page's model needs no browser. Its tests are in tests/page_model, and Node runs them."""

import unittest

from harness import ROOT, SANITIZED, Case, needs


@needs("node")
@unittest.skipIf(SANITIZED, "the page is the same in every build")
class PageModel(Case):
    def test_with_node(self):
        files = sorted((ROOT / "tests/page_model").glob("*.test.js"))
        self.assertTrue(files)
        result = self.command("node", "--test", *files, status=None)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
