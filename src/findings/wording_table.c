#include "findings/wording_table.h"

#define UNDECODED "the hardware trace was not decoded: "
#define STRETCHES "{stretches} of the Intel PT trace could not be decoded "
#define UNPROVEN "{stacks} may lack a caller, because their innermost function keeps no frame; record with "
#define PASS_KALLSYMS "pass --kallsyms with a copy of /proc/kallsyms that root made on the recorded machine"

const struct wording wordings[FINDING_CODE_COUNT] = {
    [FINDING_NONE] = {"", ABOUT_OTHER, ""},
    [FINDING_TRACE_OF_OTHER_KIND] =
        {"trace_of_other_kind", ABOUT_OTHER,
         UNDECODED
         "it is {subject} and not Intel PT, the only kind that perfconv reads; turn it into samples with "
         "`perf inject --itrace={detail} --strip -i perf.data -o samples.data`, and convert those"},
    [FINDING_TRACE_EMPTY] = {"trace_empty", ABOUT_OTHER,
                             UNDECODED "perf collected none of it; in snapshot mode, send perf SIGUSR2"},
    [FINDING_TRACE_DECODER_ABSENT] = {"trace_decoder_absent", ABOUT_OTHER,
                                      UNDECODED
                                      "this perfconv was built without Intel PT support; install libipt "
                                      "(Debian: libipt-dev) and build it again, not statically"},
    [FINDING_TRACE_WITHOUT_BRANCHES] = {"trace_without_branches", ABOUT_OTHER,
                                        UNDECODED "it holds no branches; record it without branch=0"},
    [FINDING_TRACE_THREADS_UNKNOWN] =
        {"trace_threads_unknown", ABOUT_OTHER,
         UNDECODED
         "it has no times to tell the threads of a CPU apart; record it without tsc=0, or with --per-thread"},
    [FINDING_TRACE_TOO_MANY_CPUS] = {"trace_too_many_cpus", ABOUT_OTHER,
                                     UNDECODED "it is of more than {size} CPUs"},
    [FINDING_TRACE_OVERFLOW] =
        {"trace_overflow", ABOUT_OTHER,
         STRETCHES "because the processor's buffer overflowed; trace less, as with cyc_thresh or mtc_period"},
    [FINDING_TRACE_GAP] = {"trace_gap", ABOUT_OTHER,
                           STRETCHES "because perf did not collect all of it; record with a larger -m,SIZE"},
    [FINDING_TRACE_DAMAGE] = {"trace_damage", ABOUT_OTHER,
                              STRETCHES "because of packets that are damaged, or too new for libipt"},
    [FINDING_TRACE_MISMATCH] =
        {"trace_mismatch", ABOUT_OTHER,
         STRETCHES "because it does not fit the code; check that the binaries are those that ran"},
    [FINDING_TRACE_IN_KERNEL] = {"trace_in_kernel", ABOUT_OTHER,
                                 STRETCHES
                                 "in the kernel, which rewrites its own code; record with -e intel_pt//u"},
    [FINDING_TRACE_CODE_MISSING] =
        {"trace_code_missing", ABOUT_OTHER,
         STRETCHES
         "for lack of the code of {subjects}; pass the binaries that ran with --symfs or --binary-dir"},
    [FINDING_TRACE_WITHOUT_TIMES] =
        {"trace_without_times", ABOUT_OTHER,
         "the Intel PT trace has no times, and so no timeline; record it without tsc=0"},
    [FINDING_UNFINISHED] =
        {"unfinished", ABOUT_DAMAGE,
         "{input}the recording is unfinished, as when perf record is killed or still running: its last "
         "samples and its build ids are missing; stop perf with Ctrl-C or SIGINT"},
    [FINDING_END_UNREADABLE] = {"end_unreadable", ABOUT_DAMAGE,
                                "{input}the recording cannot be read to its end: {detail}; copy it again"},
    [FINDING_PARTS_MISSING] =
        {"parts_missing", ABOUT_DAMAGE,
         "files before {subject} are missing from the recording; copy the whole directory"},
    [FINDING_DESCRIPTION_DAMAGED] =
        {"description_damaged", ABOUT_DAMAGE,
         "{input}the recording is cut short (truncated) or damaged after offset {size}, where its records "
         "end: no sample is missing, but event names and build ids may be; check that it was copied whole"},
    [FINDING_CUT_SHORT] = {"cut_short", ABOUT_DAMAGE,
                           "the recording is cut short (truncated) at {position}, and only what lies before "
                           "was read; check that it was copied whole and that the disk was not full"},
    [FINDING_DAMAGED] = {"damaged", ABOUT_DAMAGE,
                         "the recording is damaged at {position}: {detail}; only what lies before was read, "
                         "so copy or record it again"},
    [FINDING_MALFORMED_RECORDS] = {"malformed_records", ABOUT_DAMAGE,
                                   "the recording is damaged at {position}; records that make no sense were "
                                   "left out: {count}; copy or record it again"},
    [FINDING_TEXT_CUT_SHORT] = {"text_cut_short", ABOUT_DAMAGE,
                                "{input}the text is cut short (truncated) in the sample at line {size}, "
                                "which is left out; check that it was copied whole"},
    [FINDING_TEXT_DAMAGED] =
        {"text_damaged", ABOUT_DAMAGE,
         "{input}frames that cannot be read, or belong to no sample, were left out: {count}, the first at "
         "line {size}{cause}; run perf script again, and keep its errors out of the text"},
    [FINDING_INCOMPLETE] = {"incomplete", ABOUT_DAMAGE, "{input}{detail}"},
    [FINDING_INTERRUPTED] = {"interrupted", ABOUT_OTHER,
                             "{subject} was interrupted, so the profile covers only the start of its work"},
    [FINDING_LEFT_RUNNING] = {"left_running", ABOUT_OTHER,
                              "the command left {subject} running in the background{detail}"},
    [FINDING_DESCENDANTS_FORBIDDEN] =
        {"descendants_forbidden", ABOUT_OTHER,
         "there is no right to record {subject}, which the process had started; run perfconv as root"},
    [FINDING_DISTORTED] =
        {"distorted", ABOUT_OTHER,
         "recording has itself slowed the program, which left its CPU {size} times a second and ran for only "
         "{detail} in between, so its times are too long; for CPU time alone, record with -e cpu"},
    [FINDING_LOST] = {"lost", ABOUT_LOSS,
                      "samples or other records lost while recording: {count}; give perf record a larger "
                      "buffer (-m), smaller stacks (-g) or, for a timed event, a lower rate (-F)"},
    [FINDING_UNKNOWN_RECORDS] =
        {"unknown_records", ABOUT_OTHER,
         "records or header features of unknown kinds skipped: {count}; a newer perfconv may know them"},
    [FINDING_OUT_OF_ORDER] = {"out_of_order", ABOUT_OTHER,
                              "records too far out of time order to be sorted: {count}; they are counted, "
                              "but samples near them may have an earlier name or map"},
    [FINDING_MAPS_UNFINISHED] =
        {"maps_unfinished", ABOUT_OTHER,
         "processes whose maps perf did not finish listing: {count}; raise perf record's --proc-map-timeout"},
    [FINDING_HYBRID_EVENT] =
        {"hybrid_event", ABOUT_OTHER,
         "{subject} was counted on each kind of core of a hybrid CPU; the counts are added into one metric"},
    [FINDING_NEGATIVE_LEFT_OUT] = {"negative_left_out", ABOUT_OTHER,
                                   "negative values of {subject} were left out, {count} in all, so only what "
                                   "grew is shown; for both sides, compare the two profiles with --base"},
    [FINDING_SUM_SATURATED] = {"sum_saturated", ABOUT_OTHER,
                               "the sum of {subject} stops at 2^63 - 1, the most that a profile holds, so "
                               "weights may be too low and shares are wrong; convert less at a time"},
    [FINDING_TEXT_SKIPPED] =
        {"text_skipped", ABOUT_OTHER,
         "lines that are no part of a sample were skipped: {count}, the first at line {size}{cause}"},
    [FINDING_TEXT_MAY_BE_CUT] = {"text_may_be_cut", ABOUT_OTHER,
                                 "the last sample, at line {size}, may be cut short: no blank line ends it, "
                                 "and no other stack has its root"},
    [FINDING_TEXT_LACKS] = {"text_lacks", ABOUT_OTHER,
                            "the text of perf script has no {detail}build ids or code, so stacks are as perf "
                            "printed them, and a leaf may lack its caller; the perf.data tells more"},
    [FINDING_NEGATIVE_WEIGHTS] =
        {"negative_weights", ABOUT_OTHER,
         "samples of {subject} that weigh 0 because {detail} is negative, as after a call that failed: "
         "{count}; see them with --by {detail} --weight samples"},
    [FINDING_FIELD_UNREADABLE] =
        {"field_unreadable", ABOUT_OTHER,
         "samples of {subject} that lack the field {detail}, and so have no such label or weight: {count}"},
    [FINDING_ASLEEP_AT_START] =
        {"asleep_at_start", ABOUT_OTHER,
         "{threads} already asleep when the recording began, with no known stack, and that first sleep is "
         "left out; start recording earlier, or use --record --pid as root"},
    [FINDING_NEVER_SWITCHED] =
        {"never_switched", ABOUT_OTHER,
         "{threads} asleep from before the recording to its end, or never left the CPU, and so cannot be "
         "shown; start recording earlier, or use --record --pid as root"},
    [FINDING_STILL_ASLEEP] =
        {"still_asleep", ABOUT_ODD_STACKS,
         "{threads} still asleep when the recording ended, in {places}; that sleep was longer than is shown"},
    [FINDING_USER_STACK_MISSING] = {"user_stack_missing", ABOUT_ODD_STACKS,
                                    "samples whose deferred user stack never came: {count}; they show kernel "
                                    "frames only; record with plain --call-graph fp to avoid that"},
    [FINDING_SLEEP_WITHOUT_STACK] = {"sleep_without_stack", ABOUT_ODD_STACKS,
                                     "some sleeps have no stack, because their switch was not sampled; "
                                     "record context-switches with -c 1"},
    [FINDING_TRUNCATED_CHAIN] = {"truncated_chain", ABOUT_TRUNCATED_STACKS,
                                 "{stacks} truncated at the kernel's depth limit; raise it with sysctl "
                                 "kernel.perf_event_max_stack=1024, and record with --call-graph fp,1024"},
    [FINDING_TRUNCATED_COPY] =
        {"truncated_copy", ABOUT_TRUNCATED_STACKS,
         "{stacks} truncated where the {size}-byte copy of the stack ends; {larger_copy}"},
    [FINDING_TRUNCATED_UNREADABLE] = {"truncated_unreadable", ABOUT_TRUNCATED_STACKS,
                                      "{stacks} truncated where the kernel could not read the stack, as "
                                      "inside execve or at a page never touched; that cannot be helped"},
    [FINDING_TRUNCATED_DEFERRED] =
        {"truncated_deferred", ABOUT_TRUNCATED_STACKS,
         "{stacks} truncated at the one page that a deferred user stack has; raise sysctl "
         "kernel.perf_event_max_stack=1024, and record with --call-graph fp,1024 and without defer"},
    [FINDING_TRUNCATED_OFF_CPU] = {"truncated_off_cpu", ABOUT_TRUNCATED_STACKS,
                                   "{stacks} truncated at the 32 frames of --off-cpu; record with -g -e "
                                   "context-switches -c 1 --switch-events"},
    [FINDING_TRUNCATED_LBR] = {"truncated_lbr", ABOUT_TRUNCATED_STACKS,
                               "{stacks} truncated where the processor's record of calls is full; record "
                               "with --call-graph fp or dwarf"},
    [FINDING_TRUNCATED_SIGNAL] =
        {"truncated_signal", ABOUT_TRUNCATED_STACKS,
         "{stacks} truncated at a signal handler that ran on a stack of its own (sigaltstack), which alone "
         "is copied; build with frame pointers and record with --call-graph fp"},
    [FINDING_BROKEN_CHAIN] = {"broken_chain", ABOUT_BROKEN_STACKS,
                              "{stacks} broken off in {places}; build that code with "
                              "-fno-omit-frame-pointer, or record with --call-graph dwarf"},
    [FINDING_BROKEN_IN_GO] = {"broken_in_go", ABOUT_BROKEN_STACKS,
                              "{stacks} broken off in the Go code of {places}, where its runtime changes "
                              "stacks or its assembly keeps no frame; that cannot be helped"},
    [FINDING_BROKEN_IN_JIT] = {"broken_in_jit", ABOUT_BROKEN_STACKS,
                               "{stacks} broken off in the generated code of {places}; run java with "
                               "-XX:+PreserveFramePointer, or record python with --call-graph dwarf"},
    [FINDING_BROKEN_UNWINDING] = {"broken_unwinding", ABOUT_BROKEN_STACKS,
                                  "{stacks} broken off in {places}; unwinding needs the files that ran, with "
                                  "their unwind tables: see --binary-dir"},
    [FINDING_CALLER_UNPROVEN] = {"caller_unproven", ABOUT_UNPROVEN_CALLERS, UNPROVEN "--call-graph dwarf"},
    [FINDING_CALLER_UNSAMPLED] = {"caller_unsampled", ABOUT_UNPROVEN_CALLERS,
                                  UNPROVEN "--user-regs=lr or --call-graph dwarf"},
    [FINDING_CALLER_UNDESCRIBED] = {"caller_undescribed", ABOUT_UNPROVEN_CALLERS,
                                    "{stacks} may lack the caller of code that has neither a frame nor an "
                                    "unwind table; if that is your own assembly, give it .cfi directives"},
    [FINDING_CALLER_INJECTED] = {"caller_injected", ABOUT_INJECTED_CALLERS,
                                 "{count} leaf callers injected{events}"},
    [FINDING_COUNTED_TRUNCATED] = {"counted_truncated", ABOUT_TRUNCATED_STACKS,
                                   "the archive counts {stacks} as truncated"},
    [FINDING_COUNTED_BROKEN] = {"counted_broken", ABOUT_BROKEN_STACKS,
                                "the archive counts {stacks} as broken off"},
    [FINDING_COUNTED_UNPROVEN] = {"counted_unproven", ABOUT_UNPROVEN_CALLERS,
                                  "the archive counts {stacks} that may lack a caller"},
    [FINDING_SAMPLES_WITHOUT_CPU] =
        {"samples_without_cpu", ABOUT_OTHER,
         "--cpu left out {count} samples that name no CPU; record with --sample-cpu"},
    [FINDING_SAMPLES_WITHOUT_TIME] = {"samples_without_time", ABOUT_OTHER,
                                      "--time left out {count} samples that have no time"},
    [FINDING_TRACE_CLIPPED] =
        {"trace_clipped", ABOUT_OTHER,
         "the counts of calls that cross the ends of --time are estimates, because an archive has no times "
         "for instructions; for exact counts, give --time with the recording"},
    [FINDING_METRIC_IN_SOME_INPUTS] = {"metric_in_some_inputs", ABOUT_OTHER,
                                       "{subject} is in only some of the inputs, and covers only those"},
    [FINDING_TIMES_IN_SOME_INPUTS] = {"times_in_some_inputs", ABOUT_OTHER,
                                      "only some of the inputs have times, and a timeline shows only those; "
                                      "write archives with --timestamps"},
    [FINDING_BASE_FILTERED_AWAY] = {"base_filtered_away", ABOUT_OTHER,
                                    "no sample of the base passes the filters, so everything counts as new"},
    [FINDING_UNPLACED_LEFT_OUT] =
        {"unplaced_left_out", ABOUT_OTHER,
         "some of the archive's warnings are left out, because it does not say whether they are about the "
         "samples that the filter kept; see them without the filter, or archive the recording again"},
    [FINDING_UNNAMED_CODE] = {"unnamed_code", ABOUT_FILES,
                              "{percent} of the profile passes through unnamed code in {subject}{cause}"},
    [FINDING_FILE_REFUSED] = {"file_refused", ABOUT_FILES,
                              "{subject} {detail}: pass the file that ran with --binary-dir or --symfs"},
    [FINDING_FILE_ABSENT] =
        {"file_absent", ABOUT_FILES,
         "{subject} {detail}: pass --binary-dir or --symfs, or bring it here with perf archive"},
    [FINDING_FILE_CUT_SHORT] = {"file_cut_short", ABOUT_FILES,
                                "{subject} is cut short: pass a whole copy with --binary-dir"},
    [FINDING_MEMFD_ABSENT] = {"memfd_absent", ABOUT_FILES,
                              "{subject} was only in memory: pass a copy of that name with --binary-dir, or "
                              "if it is generated code, have the runtime write a perf map"},
    [FINDING_DOTNET_PRECOMPILED] = {"dotnet_precompiled", ABOUT_FILES,
                                    ".NET leaves code that was compiled ahead of time out of its perf map; "
                                    "set `DOTNET_ReadyToRun=0`, which slows the program's start"},
    [FINDING_FILE_FROM_OTHER_HOST] = {"file_from_other_host", ABOUT_FILES,
                                      "this machine's {subjects} may not be what ran, because the recording "
                                      "comes from another host and lacks build ids: pass that host's files "
                                      "with --symfs or --binary-dir, or record with --buildid-mmap"},
    [FINDING_FILE_DOUBTFUL] =
        {"file_doubtful", ABOUT_FILES,
         "no names are taken from {subjects}: the inode or date shows that another file ran under that path, "
         "as in a container; pass that file's folder with --binary-dir, or record with --buildid-mmap"},
    [FINDING_FILE_REWRITTEN] =
        {"file_rewritten", ABOUT_FILES,
         "no names are taken from {subjects}, which changed during the recording: record with "
         "--buildid-mmap, or if only one build ran, pass its folder with --binary-dir"},
    [FINDING_BUILDS_MAY_BE_MIXED] =
        {"builds_may_be_mixed", ABOUT_FILES,
         "the archive may have merged several builds of {subjects} into one, so no file is used for it: "
         "convert the recordings again, or if only one build ran, add --symfs /"},
    [FINDING_FILE_UNPROVEN] = {"file_unproven", ABOUT_FILES,
                               "the archive has no build id for {subjects}, so the names are right only if "
                               "the file that was passed is the build that ran"},
    [FINDING_ONLY_DEBUG_FILE] =
        {"only_debug_file", ABOUT_FILES,
         "only the debug file of {subject} was found, so its layout is inferred and stacks cannot be unwound "
         "through it: pass the file that ran with --binary-dir"},
    [FINDING_DEBUG_FILE_REFUSED] =
        {"debug_file_refused", ABOUT_FILES,
         "{subject} {detail}: pass the debug file of this build with --binary-dir"},
    [FINDING_STRIPPED] = {"stripped", ABOUT_FILES,
                          "it is stripped: install its debug symbols, or pass --binary-dir or --debuginfod"},
    [FINDING_NO_SYMBOL] = {"no_symbol", ABOUT_FILES,
                           "no symbol covers these addresses; install its debug file"},
    [FINDING_NOT_IN_RECORDED_SYMBOLS] = {"not_in_recorded_symbols", ABOUT_FILES,
                                         "simpleperf found no symbol for these addresses on the device"},
    [FINDING_VDSO_ABSENT] =
        {"vdso_absent", ABOUT_FILES,
         "this kernel's vdso may not be the recorded one: convert to pprof on the recorded machine, or "
         "record with --no-buildid-mmap and bring it here with perf archive"},
    [FINDING_DWZ_FILE_ABSENT] = {"dwz_file_absent", ABOUT_FILES,
                                 "{subject} lacks inline frames, because its dwz file {detail} is missing or "
                                 "cannot be used: pass it with --binary-dir"},
    [FINDING_SPLIT_DWARF_ABSENT] = {"split_dwarf_absent", ABOUT_FILES,
                                    "{subject} lacks inline frames, because its split DWARF file {detail} is "
                                    "missing or from another build: put the .dwo files beside it"},
    [FINDING_DWP_UNREADABLE] = {"dwp_unreadable", ABOUT_FILES,
                                "{subject} lacks inline frames, because reading {detail} needs libdw 0.191 "
                                "or later: install that, or put the .dwo files beside it"},
    [FINDING_DWARF_DAMAGED] = {"dwarf_damaged", ABOUT_FILES,
                               "{subject} lacks some inline frames and lines, because libdw cannot read all "
                               "the DWARF in {detail}: pass an undamaged copy with --binary-dir"},
    [FINDING_GO_INLINES_UNREADABLE] = {"go_inlines_unreadable", ABOUT_FILES,
                                       "{subject} lacks inline frames and their lines, because its Go tables "
                                       "have an unknown layout: build it without -ldflags=-s and -w"},
    [FINDING_RUST_WITHOUT_DEBUG_INFO] =
        {"rust_without_debug_info", ABOUT_FILES,
         "{subject} has no debug information, so the Rust functions that were inlined count as their "
         "callers; build it with `CARGO_PROFILE_RELEASE_DEBUG=true cargo build --release`, or `rustc -g`"},
    [FINDING_DEBUGINFOD_WITHOUT_SERVER] = {"debuginfod_without_server", ABOUT_FILES,
                                           "--debuginfod has no server to ask: set DEBUGINFOD_URLS"},
    [FINDING_DEBUGINFOD_WITHOUT_LIBRARY] = {"debuginfod_without_library", ABOUT_FILES,
                                            "--debuginfod needs {subject}: install it"},
    [FINDING_DEBUGINFOD_NOT_BUILT] = {"debuginfod_not_built", ABOUT_FILES,
                                      "--debuginfod is not part of this build: install libdebuginfod's "
                                      "header and build again, not statically"},
    [FINDING_KALLSYMS_REFUSED] = {"kallsyms_refused", ABOUT_FILES, "{subject} {detail}; " PASS_KALLSYMS},
    [FINDING_VMLINUX_REFUSED] =
        {"vmlinux_refused", ABOUT_FILES,
         "{subject} {detail}; pass --vmlinux the uncompressed, unstripped image of the recorded kernel"},
    [FINDING_KERNEL_MODULE_UNLISTED] =
        {"kernel_module_unlisted", ABOUT_FILES,
         "no list of kernel symbols has the module where it was loaded; " PASS_KALLSYMS " before it reboots"},
    [FINDING_KERNEL_NOT_TRACED] = {"kernel_not_traced", ABOUT_FILES,
                                   "kernel code is not followed in a trace; record with -e intel_pt//u"},
    [FINDING_PERF_MAP_ABSENT] =
        {"perf_map_absent", ABOUT_FILES,
         "generated code with no perf map; {how_to_map}; if there is one, pass its folder with --binary-dir"},
    [FINDING_PERF_MAP_STALE] =
        {"perf_map_stale", ABOUT_FILES,
         "{subjects} is older than its process, and so may be left from an earlier one: remove it and have "
         "the runtime write one, or if it is right, pass its folder with --binary-dir"},
    [FINDING_PERF_MAP_DAMAGED] = {"perf_map_damaged", ABOUT_FILES,
                                  "{count} of the perf map's lines are not \"START SIZE NAME\" and were "
                                  "skipped, the first at line {size}"},
    [FINDING_PERF_MAP_GAP] = {"perf_map_gap", ABOUT_FILES,
                              "no line of the map covers these addresses; a JVM must write it again at its "
                              "exit, and other runtimes leave out some stubs"},
    [FINDING_PERF_MAP_REUSED] = {"perf_map_reused", ABOUT_FILES,
                                 "the runtime put several functions at these addresses, and its map does not "
                                 "say when; `perfconv --record` notes the times of most"},
    [FINDING_PYTHON_TOO_OLD] = {"python_too_old", ABOUT_OTHER,
                                "{subject} cannot name Python functions, so only the interpreter's own are "
                                "shown; run the program with Python 3.12 or later"},
    [FINDING_PYTHON_UNNAMED] =
        {"python_unnamed", ABOUT_OTHER,
         "{subject} was not told to name Python functions, so only the interpreter's own are shown; start it "
         "with `PYTHONPERFSUPPORT=1` in its environment, and without -E or -I, or with `-X perf`"},
    [FINDING_JITDUMP_ABSENT] = {"jitdump_absent", ABOUT_FILES,
                                "{subject}: it is missing; pass its folder with --binary-dir"},
    [FINDING_JITDUMP_WITHOUT_HEADER] =
        {"jitdump_without_header", ABOUT_FILES,
         "{subject}: the file has no jitdump header of version {size}; a process that ends by _exit leaves "
         "it empty, so let it exit normally"},
    [FINDING_JITDUMP_DAMAGED] = {"jitdump_damaged", ABOUT_FILES,
                                 "{subject}: the jitdump is {detail} at byte {size}, so later code may lack "
                                 "its name or have an older one; let the runtime exit normally"},
    [FINDING_JITDUMP_CLOCK] = {"jitdump_clock", ABOUT_FILES,
                               "{subject} is on another clock than the recording, so addresses that were "
                               "reused have no names; record with -k mono"},
    [FINDING_UNMAPPED] =
        {"unmapped", ABOUT_FILES,
         "no recorded mapping holds these addresses; if records were lost, record with a larger -m"},
    [FINDING_OUTSIDE_SYSTEM] = {"outside_system", ABOUT_FILES,
                                "it runs outside the recorded system; record inside it"},
    [FINDING_NOT_UNWOUND_AGAIN] = {"not_unwound_again", ABOUT_FILES,
                                   "an archive keeps its stacks as they were unwound; to mend the broken "
                                   "ones, pass these files with the recording"},
    [FINDING_FOLDED_WITHOUT_NAMES] =
        {"folded_without_names", ABOUT_FILES,
         "the folded stacks do not name this code; give symbols to the profiler that wrote them"},
    [FINDING_TEXT_WITHOUT_NAMES] = {"text_without_names", ABOUT_FILES,
                                    "perf script did not name this code; install its symbols where perf "
                                    "script runs, or convert the perf.data"},
    [FINDING_NEVER_SYMBOLIZED] =
        {"never_symbolized", ABOUT_FILES,
         "the pprof file has addresses without names; symbolize it with pprof -proto"},
    [FINDING_QUOTED] = {"quoted", ABOUT_OTHER, "{detail}"},
    [FINDING_QUOTED_OF_SOME] = {"quoted_of_some", ABOUT_OTHER, "the archive says: {detail}"},
    [FINDING_UNNAMED_LEADS] =
        {"unnamed_leads", ABOUT_OTHER,
         "the largest row is the unnamed code of {subject}; --unnamed function tells its functions apart"},
    [FINDING_NO_FRAME_MATCHES] = {"no_frame_matches", ABOUT_OTHER,
                                  "{subject} {detail} matches no function, source file or module"},
    [FINDING_BASE_RECORDED_OTHERWISE] = {"base_recorded_otherwise", ABOUT_OTHER,
                                         "the base was recorded differently, with {detail}, which alone can "
                                         "move costs; record both with the same {subject}"},
    [FINDING_SOURCE_ABSENT] = {"source_absent", ABOUT_OTHER,
                               "the source file {subject} {detail}: pass its tree with --source-dir"},
    [FINDING_SOURCE_CHANGED] = {"source_changed", ABOUT_OTHER,
                                "the source file {subject} may have changed since the build, as it {detail}: "
                                "pass the tree that was built with --source-dir"},
    [FINDING_CODE_LEFT_OUT] = {"code_left_out", ABOUT_OTHER, "--embed-code leaves out hot code: {subject}"},
    [FINDING_METRICS_LEFT_OUT] = {"metrics_left_out", ABOUT_OTHER,
                                  "the {subject} output is weighted by {detail}; choose with -e"},
    [FINDING_SLEEPS_ONLY_SUMMED] =
        {"sleeps_only_summed", ABOUT_OTHER,
         "some off-CPU time was recorded only as sums, so the timeline lays it end to end; for the time of "
         "each sleep, record -e sched:sched_switch --switch-events"},
    [FINDING_UNTIMED_LEFT_OUT] = {"untimed_left_out", ABOUT_OTHER,
                                  "the Chrome trace leaves out the samples that have no time; record with "
                                  "perf record -T, and make archives with --timestamps"},
    [FINDING_UNTIMED_LAID_OUT] =
        {"untimed_laid_out", ABOUT_OTHER,
         "the Firefox profile lays the samples that have no time end to end, which leaves its call tree "
         "right; for their times, record with perf record -T, and make archives with --timestamps"},
    [FINDING_TIMELINE_TOO_LARGE] =
        {"timeline_too_large", ABOUT_OTHER,
         "the {subject} cannot be kept under {size} MB even with one stack for each of its {count} tracks, "
         "so viewers may not load it; keep fewer threads with --pid, --tid, --comm or --time, or fewer "
         "frames with --hide or --no-inline"},
    [FINDING_CHROME_COARSENED] = {"chrome_coarsened", ABOUT_OTHER,
                                  "the Chrome trace was coarsened{resolution} so that viewers can load it; "
                                  "narrow it with --time or --tid, or keep everything with --resolution 0"},
    [FINDING_SPEEDSCOPE_THINNED] =
        {"speedscope_thinned", ABOUT_OTHER,
         "speedscope's profile of all threads was thinned to steps of {size} {detail} so that it can be "
         "loaded; keep every stack with --resolution 0"},
    [FINDING_SPEEDSCOPE_COARSENED] =
        {"speedscope_coarsened", ABOUT_OTHER,
         "speedscope's threads were coarsened{resolution} so that they can be loaded; narrow them with "
         "--time or --tid, or keep everything with --resolution 0"},
    [FINDING_SVG_TOO_DEEP] =
        {"svg_too_deep", ABOUT_OTHER,
         "the SVG leaves out frames more than {size} deep; an .html output shows them all"},
    [FINDING_FIREFOX_COARSENED] = {"firefox_coarsened", ABOUT_OTHER,
                                   "the Firefox profile was coarsened{resolution} so that it can be loaded; "
                                   "narrow it with --time or --tid, or keep everything with --resolution 0"},
    [FINDING_SVG_TOO_NARROW] = {"svg_too_narrow", ABOUT_OTHER,
                                "the SVG leaves out {percent} of the profile at its root, in frames too "
                                "narrow to draw; join them with --group none, or write an .html output"},
    [FINDING_HTML_THINNED] = {"html_thinned", ABOUT_OTHER,
                              "the HTML page has {subject} {detail}, to stay small; narrow it with --time or "
                              "--pid for all detail"},
    [FINDING_PROGRAM_CHOSEN] = {"program_chosen", ABOUT_OTHER,
                                "the compiler's profile is for {subject}, which has {percent} of the samples "
                                "in user code; choose another, such as {detail}, with --program"},
    [FINDING_PROGRAM_FEW_SAMPLES] =
        {"program_few_samples", ABOUT_OTHER,
         "{subject} has only {count} samples, and a compiler may make slower code from fewer than {size}; "
         "record a longer run, record with -F 10000, or name several recordings"},
    [FINDING_PROGRAM_LACKS_LINES] =
        {"program_lacks_lines", ABOUT_OTHER,
         "the compiler's profile leaves out {percent} of the samples of {subject}, which lie in code without "
         "line tables, such as {detail}; compile that code with -g"},
    [FINDING_PROGRAM_LACKS_DISCRIMINATORS] =
        {"program_lacks_discriminators", ABOUT_OTHER,
         "{subject} does not tell apart the branches of one source line, so the compiler will gain less; "
         "build it with clang's -fdebug-info-for-profiling or rustc's -Zdebug-info-for-profiling, and record "
         "again"},
    [FINDING_COMMAND_FAILED] = {"command_failed", ABOUT_OTHER,
                                "{subject} {detail}; its profile was written all the same"},
    [FINDING_COUNTS_SCALED] =
        {"counts_scaled", ABOUT_OTHER,
         "the folded stacks have fractional counts, so all were multiplied by {size} and rounded"},
    [FINDING_LINE_NOT_A_STACK] = {"line_not_a_stack", ABOUT_OTHER,
                                  "line {size} of the folded stacks, \"{detail}\", was left out as a title "
                                  "or a total; if it is a stack, put a semicolon after its name"},
    [FINDING_COUNTS_AMBIGUOUS] =
        {"counts_ambiguous", ABOUT_OTHER,
         "{count} lines of the folded stacks end in two numbers but line {size} does not, so the first of "
         "each two was read as part of a name; a comparison needs two counts on every line"},
    [FINDING_GATE_REMARK] = {"gate_remark", ABOUT_OTHER, "{detail}"},
    [FINDING_NO_GROWTH] = {"no_growth", ABOUT_OTHER, "no function grew by more than {detail}% of the base"},
};
