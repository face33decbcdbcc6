import numpy as np

from muster.core.formats.packing import packed, unpacked


def test_any_bits_come_back_and_smooth_motion_takes_a_quarter():
    random = np.random.default_rng(0)
    times = np.arange(2000)[:, None, None] / 24
    smooth = 50 * random.normal(size=(90, 2)) + times + np.sin(times + random.random((90, 2)))
    arrays = {
        "smooth": smooth.astype(np.float32),
        "noise": random.integers(0, 1 << 32, (70_001, 1), np.uint32).view(np.float32),
        "flags": random.random((999, 77)) < 0.5,
        "small": np.arange(5),
    }
    stored = packed(arrays)
    back = unpacked(stored)
    assert {n: (a.shape, a.tobytes()) for n, a in back.items()} == {
        n: (a.shape, a.tobytes()) for n, a in arrays.items()
    }
    assert sum(a.nbytes for n, a in stored.items() if "smooth" in n) < arrays["smooth"].nbytes / 4
