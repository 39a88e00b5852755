"""Other people's implementations, ready to time beside ours."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def upscaler(model: Path, image: NDArray[Any], threads: int) -> Callable[[], object]:
    """An ONNX network from NCHW float RGB, or OpenCV's FSRCNN_x4.pb. Only the network is timed."""
    if model.suffix == ".pb":
        import cv2

        cv2.setNumThreads(threads)
        network = cv2.dnn_superres.DnnSuperResImpl_create()
        network.readModel(str(model))
        network.setModel("fsrcnn", 4)
        return lambda: network.upsample(image)

    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    runtime = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    feed = {runtime.get_inputs()[0].name: image.transpose(2, 0, 1)[None].astype("f", "C") / 255}
    return lambda: runtime.run(None, feed)


def omp(signal_count: int) -> Callable[[], object]:
    from sklearn.linear_model import orthogonal_mp_gram

    random = np.random.default_rng(0)
    atoms = random.standard_normal((1024, 30), dtype=np.float32)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    signals = random.standard_normal((30, signal_count), dtype=np.float32)
    return lambda: orthogonal_mp_gram(atoms @ atoms.T, atoms @ signals, n_nonzero_coefs=3)
