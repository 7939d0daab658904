#name: MULGF and MACGF
#as: -march=armv5te+mulgf
#objdump: -dr --prefix-addresses --show-raw-insn

.*: +file format .*arm.*

Disassembly of section \.text:
0+000 <[^>]*> e0510392 	mulgf	r0, r1, r2, r3
0+004 <[^>]*> e0710392 	macgf	r0, r1, r2, r3
0+008 <[^>]*> 00554594 	mulgfeq	r4, r5, r4, r5
0+00c <[^>]*> d07a9c9b 	macgfle	r9, sl, fp, ip
0+010 <[^>]*> 205de490 	mulgfcs	lr, sp, r0, r4
0+014 <[^>]*> e0701090 	macgf	r1, r0, r0, r0
