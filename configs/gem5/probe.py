"""Says whether this gem5 has opgain's patches, and simulates nothing.

An unpatched gem5 would run MULGF as UMAAL without a word of complaint.
"""

from m5 import objects

if not hasattr(objects, "OpgainGuest"):
    print("opgain-patches: no")
elif "heap_bytes" not in objects.OpgainGuest._params:  # the newest of its parameters
    print("opgain-patches: old")
else:
    print("opgain-patches: yes")
