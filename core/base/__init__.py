"""Arrays, errors, caches, digests, randomness and progress. It knows nothing of formations."""
