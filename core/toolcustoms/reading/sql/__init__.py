"""Reads SQL. `tokens` splits it as each database would, and two readers build on that.

`outlines` is for detectors, which must find harm in any text. `reads` is for allow-lists, which refuse whatever they
do not recognise, and `names` lists the keywords and functions that it knows.
"""
