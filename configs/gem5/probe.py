"""Says whether this gem5 has opgain's patches, and simulates nothing.

An unpatched gem5 would run MULGF as UMAAL without a word of complaint.
"""

from m5 import objects

print("opgain-patches:", "yes" if hasattr(objects, "OpgainGuest") else "no")
