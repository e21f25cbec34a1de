"""The public models, which validate and encode their input, and then call core/ or fast/."""
