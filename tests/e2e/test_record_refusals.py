"""When there can be no recording, the program is not run, and one line says what to do."""

import errno

from harness import needs
from live import UNPRIVILEGED, LiveCase, paranoia

# Runs a command as a container's filter of system calls would.
FILTER = """
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **arguments) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | atoi(arguments[1])), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) ||
           execvp(arguments[2], arguments + 2);
}
"""


class RefusalCase(LiveCase):
    def assert_refused(self, pattern, *arguments, command=("--", "touch", "ran"), status=1, **options):
        stderr = self.live(*arguments, *command, status=status, **options).stderr
        self.assertRegex(stderr, f"^perfconv: .*{pattern}.*\n\\Z")
        self.assertEqual([*self.dir.glob("ran"), *self.dir.glob("out.*")], [])


class Refusals(RefusalCase):
    def test_wrong_usage(self):
        for arguments, cause in (("./app", "put -- before it"), ("--pid 1 --all-cpus", "either"),
                                 ("--duration 0", "above 0"), ("--duration soon", "above 0"),
                                 ("--perf-args=-ofile", "-ofile is for perfconv"), ("--perf-args '", "quote"),
                                 ("--base -", "must be a file"), ("--base-time ,", "must be a file"),
                                 ("-F 99", "go in --perf-args")):
            with self.subTest(arguments):
                self.assert_refused(cause, *arguments.split(), status=2)
        self.assert_refused("needs a command", command=(), status=2)
        for option in ("--all-cpus", "--duration=1", "--perf-args=-g"):
            self.assertIn("needs --record", self.perfconv(option, status=2).stderr)

    def test_mistakes_are_found_before_the_program_runs(self):
        for option in ("--base", "--symfs", "-o"):
            self.assert_refused("nowhere/a.svg: No such file", option, "nowhere/a.svg")
        self.assert_refused("no process 2147483647", "--pid", "2147483647")
        self.assert_refused("perf cannot record: .*nonsense", "-e", "nonsense")
        self.assert_refused("cannot run ./absent: No such file", command=("--", "./absent"))

    def test_without_perf(self):
        bare = {**self.env, "PATH": str(self.dir), "PERF": ""}
        self.assert_refused("cannot run perf: No such file.*apt install linux-perf", env=bare)
        self.wrap_perf("echo 'WARNING: perf not found for kernel 6.8.0' >&2; exit 2")
        self.assert_refused("not found for kernel 6.8.0.*linux-tools")

    @needs("gcc")
    def test_a_container_that_forbids_the_system_call(self):
        self.command("gcc", self.source("filter.c", FILTER), "-o", "filter")
        self.assert_refused("--cap-add PERFMON", launcher=("./filter", errno.EPERM))
        self.assert_refused("outside this sandbox", launcher=("./filter", errno.ENOSYS))

    @needs("gcc", "setpriv")
    def test_a_user_records_a_program_but_not_the_machine_or_the_kernel(self):
        if paranoia() != 2:
            self.skipTest("it needs perf_event_paranoid at 2")
        self.assert_refused("is 2.*sudo sysctl kernel.perf_event_paranoid=0", "--all-cpus",
                            launcher=UNPRIVILEGED)
        self.assert_refused("is 2.*sudo sysctl kernel.perf_event_paranoid=1", "-e", "wall",
                            launcher=UNPRIVILEGED)
        if UNPRIVILEGED:
            privileged = self.start("sh", "-c", "echo ready; exec sleep 600")
            self.assert_refused("run perfconv as root", "--pid", privileged.pid, launcher=UNPRIVILEGED)
        self.live("--", self.shop(), launcher=UNPRIVILEGED)
        self.assertGreater(self.share("^shop;_start;.*;main;serve;"), 0.8)
