"""The hot loops, as numba source that `python -m kernels.build` compiles ahead of time.

A *unit* is a folder with an `exports.py`. It becomes one shared library per CPU variant, which
`edge.native.load(unit)` opens. The unit's functions are those marked `@export` that `exports.py` defines or imports:

    @record
    class Sums:                               # fixed-size memory that Python owns
        count: int
        values: Floats = array(np.float32, 64)

    @kernel
    def square(x: float) -> float:            # a helper
        return x * x

    @export
    def add(sums: Sums, value: float) -> int:
        sums.values[sums.count % 64] += square(value)
        sums.count += 1
        return sums.count

    library = edge.native.load("sums")
    sums = library.new("Sums")                # a zeroed ctypes structure; `native.view(sums.values)` is a numpy array
    library.add(sums, 2.0)                    # ctypes refuses anything but a Sums

An export takes `int`, `float` and records. It may also take an array type (`Floats`, `Bytes`, ...), which arrives as a
bare pointer: then its Python caller must check the size. Kernels cannot raise, allocate, call libm (see `aot.maths`)
or use `range` with a variable step; the build refuses those that do.

Every variant gives the same bits, because nothing is compiled with fast-math: a float sum keeps its written order, so
a fast one is written over a fixed number of lanes with `aot.vectors`. Clamp a float before making it an `int`, since
CPUs differ on NaN and overflow.
"""
