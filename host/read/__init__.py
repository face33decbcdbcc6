"""The stage before the plan.

Input: a formation's object, and the scene.
Output: a `Snapshot` of plain data, the units' models, and the problems that were met.
"""
