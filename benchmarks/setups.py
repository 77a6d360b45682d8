"""What benchmarks/compare runs on each side, and the targets."""
import functools
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
JSHMEM = str(HERE.parent / "bin" / "jshmem")
OWN_CLASSES = ("-cp", str(HERE / "target" / "classes"))
CLUSTER = str(HERE.parent / "itests/jobs/src/test/resources/cluster.sh")
BENCH = "io.jshmem.launcher.bench.Bench"

# The most that jshmem's time should be, as a share of Open MPI's.
SHM = {
    "put_8b": 0.2, "put_rate": 0.25, "get_8b": 0.15, "put_1m": 1.05, "get_1m": 1.05, "fetch_add": 0.15,
    "random_update": 0.3, "ping_pong": 0.7, "barrier": 0.4, "sum_8b": 0.4, "lock_free": 0.15, "lock_fought": 0.2,
    "message_8b": 0.75, "message_4k": 0.6, "message_1m": 0.6, "message_window": 0.8,
}
COLLECTIVES = dict.fromkeys(["sum_1m", "broadcast_1m", "all_to_all_1m"], 1.0)
ROOTED = {f"{name}_{size}": 1.0 for size in ("8b", "1m")
          for name in ("scatter", "gather", "sum_to", "sum_scatter", "uneven", "start_sum")}
TCP = {
    "put_rate": 0.02, "random_update": 0.03, "get_8b": 1.2, "fetch_add": 1.2, "put_1m": 1.25, "get_1m": 0.4,
    "message_8b": 1.25, "message_window": 0.2,
}
RDMA = {"put_8b": 1.1, "put_rate": 0.75, "get_8b": 1.0, "fetch_add": 1.1, "put_1m": 1.3, "get_1m": 1.0}
BINDING = dict.fromkeys(["put_8b", "get_8b", "fetch_add"], 2.5) | dict.fromkeys(["put_1m", "get_1m"], 1.1)
# These setups are held against jshmem's own plain run.
AS_PLAIN = dict.fromkeys(SHM, 1.25)
MPI_ROWS = "|".join(["message.*", *COLLECTIVES])
TEAM_ROWS = ("barrier", "sum_8b", "lock_fought", "random_update")

# An example, its twin in C, and their arguments: the example's own, and ten times the data.
PROGRAMS = {
    "heat": ("Heat", "heat", "256", "2000"), "heat_x10": ("Heat", "heat", "810", "2000"),
    "sort": ("BucketSort", "sort", "1000000"), "sort_x10": ("BucketSort", "sort", "10000000"),
    "gups": ("Gups", "gups", "4194304"), "gups_x10": ("Gups", "gups", "41943040"),
}
TEXT_BYTES = {"word_count": 20_000_000, "word_count_x10": 200_000_000}

# The rows of docs/performance.md, by setup.
PUBLISHED = {
    "shm": ("put_8b", "get_8b", "put_1m", "fetch_add", "barrier", "lock_fought", "message_8b", "message_1m", "message_window",
            "sum_1m", "start_and_end"),
    "collectives": ("gather_8b", "gather_1m"),
    "tcp": ("put_rate", "get_8b", "put_1m", "get_1m", "message_8b"),
    "tls": ("get_8b", "put_1m"),
    "rdma-sm": ("get_8b", "put_1m"),
    "rdma-tcp": ("get_8b", "put_1m"),
    "programs": ("heat_x10", "sort_x10", "gups_x10"),
}


@dataclass(frozen=True)
class Setup:
    about: str
    targets: dict[str, float | None]
    options: tuple[str, ...] = ()
    ucx: str = "sm"
    shrink: int = 1
    pes: int = 2
    beside: str | None = None
    """The setup whose own time is the peer's, in place of Open MPI's."""


SETUPS = {
    "shm": Setup("shared memory", SHM | COLLECTIVES | {"barrier_8_pes": 1.0, "start_and_end": 1.0}),
    "crowded": Setup("shared memory, after all six types were used on it and on tcp", AS_PLAIN, beside="shm"),
    "swapped": Setup("shared memory after 100 swaps, with their pause", AS_PLAIN, ("--swaps", "100"), beside="shm"),
    "mixed": Setup("shared memory, in a job whose third PE is reached by tcp",
                   {row: most for row, most in AS_PLAIN.items() if row not in TEAM_ROWS}, beside="shm"),
    "collectives": Setup("more collectives on shared memory", ROOTED),
    "collectives-4": Setup("the same on four PEs", ROOTED, ("-n", "4"), shrink=10, pes=4),
    "tcp": Setup("tcp over loopback", TCP, ("-p", "spml=tcp"), "tcp", 200),
    "tls": Setup("tcp with TLS between two network namespaces", dict.fromkeys(TCP), ucx="tcp", shrink=200, beside="tcp"),
    "rdma-sm": Setup("rdma on shared memory that UCX has allocated, and so reaches one-sidedly", BINDING,
                     ("-p", "spml=rdma", "-p", "atomic=card"), "sm", 4),
    "rdma-tcp": Setup("rdma on UCX's tcp", RDMA, ("-p", "spml=rdma"), "tcp", 200),
    "programs": Setup("the examples beside C, and WordCount beside a parallel stream", dict.fromkeys(PROGRAMS | TEXT_BYTES)),
}


@dataclass(frozen=True)
class Run:
    """A command, and a pattern of the rows that it gives. With `whole`, its one row is the time that it takes."""
    rows: str
    command: tuple[str, ...]
    whole: bool = False


@dataclass(eq=False)
class Workshop:
    """Makes the commands, and in a scratch folder the programs and texts that they need."""
    prefixes: list[Path]
    folder: Path

    def own_runs(self, name: str, rows: list[str]) -> list[Run]:
        setup, wanted, two = SETUPS[name], "|".join(rows), (JSHMEM, "run", "-n", "2")
        if name == "programs":
            picture = {"Heat": (str(self.folder / "heat.png"),)}
            return [*(Run(row, (*two, self.example(java), *picture.get(java, ()), *sizes))
                      for row, (java, _, *sizes) in PROGRAMS.items()),
                    *(Run(row, (*two, self.example("WordCount"), self.text(row)), True) for row in TEXT_BYTES)]
        bench = ("env", f"UCX_TLS={setup.ucx},self", "UCX_NET_DEVICES=lo", JSHMEM, "bench", *setup.options,
                 "--shrink", str(setup.shrink), "--rows", wanted)
        if name == "rdma-sm":
            library = self.folder / "ucx_memory.so"
            subprocess.run(["gcc", "-shared", "-fPIC", HERE / "open-mpi" / "ucx_memory.c", "-o", library,
                            "-Wl,--no-as-needed", "-lucp"], check=True)
            bench += ("-p", f"spml.rdma.library={library}")
        if name == "crowded":
            bench = (*two, *OWN_CLASSES, "io.jshmem.benchmarks.Crowded", wanted, "1", "0")
        if name == "tls":
            bench = ("bash", CLUSTER, "a b", JSHMEM, "run", "--hosts", "a,b", BENCH, wanted, str(setup.shrink), "0")
        if name == "mixed":
            # The third PE sleeps through every row, so the two others are told that there is a core for each.
            pe = ("-J", "-XX:ActiveProcessorCount=3", "-J", "-XX:+UseSerialGC", BENCH, wanted, "1", "0")
            bench = (str(self.prefixes[0] / "bin" / "mpirun"), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                     "-np", "2", JSHMEM, "exec", *pe, ":", "-np", "1", JSHMEM, "exec", "-p", "spml=tcp", *pe)
        return [
            Run("(?!barrier_8|start_and).*", bench),
            Run("barrier_8_pes", (JSHMEM, "bench", "-n", "8", "--rows", "barrier", "--shrink", "20")),
            Run("start_and_end", (*two, *OWN_CLASSES, "io.jshmem.benchmarks.Empty"), True),
        ]

    def peer_runs(self, name: str, rows: list[str]) -> list[Run]:
        if SETUPS[name].beside:
            return self.own_runs(SETUPS[name].beside, rows)
        runs = [run for prefix in self.prefixes for run in self.open_mpi_runs(name, prefix)]
        if name == "programs":
            java = subprocess.check_output(["bash", "-c", "source build/find-jdk.sh && find_jdk"], cwd=HERE.parent, text=True)
            source = str(HERE / "src/main/java/io/jshmem/benchmarks/StreamWordCount.java")
            runs += [Run(row, (java.strip() + "/bin/java", source, self.text(row)), True) for row in TEXT_BYTES]
        return runs

    def open_mpi_runs(self, name: str, prefix: Path) -> list[Run]:
        setup = SETUPS[name]
        oshrun, mpirun = ((str(prefix / "bin" / tool), "--allow-run-as-root") for tool in ("oshrun", "mpirun"))
        ucx = ("-x", f"UCX_TLS={setup.ucx},self", "-x", "UCX_NET_DEVICES=lo")
        if name == "programs":
            return [Run(row, (*oshrun, "-np", "2", *ucx, self.binary(prefix, "oshcc", twin, "-O3", "-march=native"), *sizes))
                    for row, (_, twin, *sizes) in PROGRAMS.items()]
        one_sided = (self.binary(prefix, "oshcc", "shmem_rows"), str(setup.shrink))
        messages = (self.binary(prefix, "mpicc", "mpi_rows"), str(setup.shrink))
        barriers = self.binary(prefix, "oshcc", "barriers")
        btl = "self,tcp" if setup.ucx == "tcp" else "^tcp,openib,ofi,uct"
        ob1 = ("--mca", "pml", "ob1", "--mca", "btl", btl, "--mca", "btl_tcp_if_include", "lo")
        pml_ucx = ("--mca", "pml", "ucx", "--mca", "pml_ucx_tls", "any", "--mca", "pml_ucx_devices", "any", *ucx)
        if setup.targets is ROOTED:
            rooted = ("-np", str(setup.pes), "--oversubscribe")
            program = (self.binary(prefix, "mpicc", "collective_rows"), str(setup.shrink))
            return [Run(".*", (*mpirun, *rooted, *layer, *program)) for layer in (ob1, pml_ucx)]
        return [
            Run(f"(?!{MPI_ROWS}|barrier_8|start).*", (*oshrun, "-np", "2", *ucx, *one_sided)),
            Run(MPI_ROWS, (*mpirun, "-np", "2", *ob1, *messages)),
            Run(MPI_ROWS, (*mpirun, "-np", "2", *pml_ucx, *messages)),
            Run("barrier_8_pes", (*oshrun, "-np", "8", "--oversubscribe", *ucx, barriers, "5000")),
            Run("start_and_end", (*oshrun, "-np", "2", barriers), True),
        ]

    @functools.cache
    def binary(self, prefix: Path, compiler: str, name: str, *options: str) -> str:
        binary = self.folder / f"{name}-{self.prefixes.index(prefix)}"
        subprocess.run([prefix / "bin" / compiler, "-O2", *options, HERE / "open-mpi" / f"{name}.c", "-o", binary, "-lm"],
                       env=os.environ | {"OSHMEM_CC": "gcc", "OMPI_CC": "gcc"}, check=True)
        return str(binary)

    @functools.cache
    def text(self, row: str) -> str:
        """Returns a file of the licence, repeated."""
        page = (HERE.parent / "LICENSE").read_bytes()
        (self.folder / row).write_bytes(page * (TEXT_BYTES[row] // len(page)))
        return str(self.folder / row)

    @staticmethod
    def example(name: str) -> str:
        return str(HERE.parent / "examples" / f"{name}.java")
