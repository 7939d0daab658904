#name: Invalid uses of MULGF and MACGF
#as: -march=armv5te
#error_output: mulgf-bad.l
