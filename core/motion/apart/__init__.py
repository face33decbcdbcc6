"""Keep Apart: the smallest smooth detours that keep units clear of each other and of obstacles.

A `Group` samples its formations' planned ways a `Window` at a time, and `solve` gives each window a
`Piece` of spline. Arrays of vectors here have their three axes first.
"""
