"""What every layer needs: errors, paths, keys, wording, text files and progress."""
