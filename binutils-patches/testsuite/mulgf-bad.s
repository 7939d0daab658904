	.syntax unified
	.text
	.arm
	mulgf	r0, r1, r2, r3
	.arch_extension mulgf
	mulgf	r0, r0, r2, r3
	mulgf	pc, r1, r2, r3
	macgf	r0, pc, r2, r3
	macgf	r0, r1, pc, r3
	mulgf	r0, r1, r2, pc
	mulgf	r0, r1, r2
	mulgf	r0, r1, r2, #3
	mulgfs	r0, r1, r2, r3
	.thumb
	mulgf	r0, r1, r2, r3
	.arm
	.arch_extension nomulgf
	macgf	r0, r1, r2, r3
