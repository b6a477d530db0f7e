"""Tries the manual's pages for Java and Python with the installed packages, in a directory outside the checkout.

The first sample of each page is run, and all are compiled or type-checked. It takes the path of the tuplewire command.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
JAVA_PACKAGES = "java.nio.file java.util org.apache.kafka.clients.consumer shop tuplewire tuplewire.core"


def samples(page: str, language: str) -> list[str]:
    return re.findall(f"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def run(*command: str | Path) -> str:
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    if outcome.returncode != 0:
        sys.exit(f"{command[:3]} has failed:\n{outcome.stdout}{outcome.stderr}")
    return outcome.stdout


def generate(page: str, command: str) -> None:
    """The page's first line installs the package, which has been done."""
    program, *arguments = shlex.split(samples(page, "sh")[0].splitlines()[1])
    assert program == "tuplewire"
    run(command, *arguments)


def try_python(command: str) -> str:
    generate("python.md", command)
    blocks = samples("python.md", "python")
    Path("all.py").write_text("\n".join(blocks))
    run(sys.executable, "-m", "mypy", "--strict", "all.py")
    return run(sys.executable, "-c", blocks[0])


def try_java(command: str) -> str:
    generate("java.md", command)
    jar = shutil.copy(next((ROOT / "bindings/java/target").glob("tuplewire-*.jar")), "tuplewire.jar")
    first, *others = samples("java.md", "java")
    imports = "".join(f"import {package}.*;\n" for package in JAVA_PACKAGES.split())
    methods = "".join(
        f"void sample{index}(Order order, byte[] message) throws Exception {{\n{text}}}\n"
        for index, text in enumerate(others)
    )
    Path("First.java").write_text(f"class First {{ public static void main(String[] arguments) {{\n{first}}} }}")
    Path("Others.java").write_text(f"{imports}class Others {{\n{methods}}}")
    # The first sample needs no other library.
    run("javac", "-d", ".", "-cp", jar, "First.java", *Path("src").rglob("*.java"))
    libraries = (ROOT / "bindings/java/target/class-path").read_text()
    run("javac", "-proc:none", "-cp", f".:{jar}:{libraries}", "Others.java")
    return run("java", "-cp", f".:{jar}", "First")


def main(command: str) -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        shutil.copytree(ROOT / "bindings/shop", "bindings/shop")
        printed = [try_python(command), try_java(command)]
    if printed != ["tea\n"] * 2:
        sys.exit(f"the first samples have printed {printed}")


if __name__ == "__main__":
    main(sys.argv[1])
