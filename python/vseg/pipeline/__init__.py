"""The passes that take frames through motion, proposers and the tracker, and finish them."""
