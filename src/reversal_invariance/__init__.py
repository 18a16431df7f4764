"""An experiment on whether language-model training can tell text from its reversal.

The modules of this package are private: the workflow is the interface.
"""
