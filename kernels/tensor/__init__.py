"""The tensor graph-embedding tracker (Gao, Xing, Hu and Maybank, 2013)."""
