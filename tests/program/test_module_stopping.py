"""How a call into the module ends early: a bad box, a callback, Ctrl-C, or the program's exit."""

import subprocess
import sys

import numpy as np
import pytest

import facesr

BLANK = np.zeros((16, 16), "uint8")
TOP = 2**31 - 1


def run_python(program):
    start = "import facesr, numpy as np, os, signal, threading\n"
    done = subprocess.run(
        [sys.executable, "-c", start + program], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    "box", [(TOP, 0, 8, 8), (0, TOP - 4, 8, 8), (4, 4, TOP, TOP), (-TOP, 0, 8, 8)]
)
def test_a_box_near_the_largest_integer_is_refused(box):
    with pytest.raises(facesr.ArgumentError, match="outside"):
        facesr.Fuser(prior=False)([BLANK] * 3, box=box)
    with pytest.raises(facesr.ArgumentError):
        facesr.Upscaler("bicubic")(BLANK, boxes=[(box[0], box[1], TOP, TOP + 1e30)])


@pytest.mark.parametrize("answer", [False, np.False_, np.array(False)], ids=repr)
def test_any_false_boolean_cancels(answer):
    with pytest.raises(facesr.Error, match="cancelled"):
        facesr.Upscaler("bicubic")(BLANK, progress=lambda *_: answer)


@pytest.mark.parametrize("answer", [None, np.True_, 0, ""], ids=repr)
def test_no_other_answer_cancels(answer):
    assert facesr.Upscaler("bicubic")(BLANK, progress=lambda *_: answer).image.shape == (64, 64)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_call_inside_a_picture(threads):
    # A batch reports only whole pictures, so the signal must be seen before any is reported.
    printed = run_python(f"""
heard = []
def progress(stage, done):
    heard.append(done)
    if done == 0:
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
signal.signal(signal.SIGINT, signal.default_int_handler)
upscaler = facesr.Upscaler(threads={threads})
try:
    upscaler.batch([np.zeros((4000, 4000), "uint8")] * 2, progress=progress)
except KeyboardInterrupt:
    print(heard, upscaler(np.zeros((8, 8), "uint8")).image.shape)
""")
    assert printed == "[0.0] (32, 32)\n"


@pytest.mark.parametrize("side", [8, 2000])
@pytest.mark.parametrize(
    "progress", ["None", "lambda *_: sum(range(10**5))", "lambda *_: threading.Event().wait()"]
)
def test_a_program_exits_while_daemon_threads_are_in_calls(side, progress):
    printed = run_python(f"""
import time
upscaler = facesr.Upscaler(threads=2)
def work():
    while True:
        upscaler(np.zeros(({side}, {side}), "uint8"), progress={progress})
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
print("done")
""")
    assert printed == "done\n"
