	.syntax unified
	.text
	.arm
	@ Choosing an FPU must not switch the extension off.
	.fpu softvfp
	mulgf	r0, r1, r2, r3
	macgf	r0, r1, r2, r3
	mulgfeq	r4, r5, r4, r5
	macgfle	r9, sl, fp, ip
	MULGFHS	lr, sp, a1, v1
	.arch armv5te
	.arch_extension mulgf
	macgf	r1, r0, r0, r0
