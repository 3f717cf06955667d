"""Where objects come from: blobs of foreground, specks, a detector's boxes and key frames."""
