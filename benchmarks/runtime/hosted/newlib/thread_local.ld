/* Tells thread_local.c where the first values of the variables are. */
PROVIDE(opgain_tls_start = SIZEOF(.tdata) != 0 ? ADDR(.tdata) : ADDR(.tbss));
PROVIDE(opgain_tls_filled = SIZEOF(.tdata));
PROVIDE(opgain_tls_end = SIZEOF(.tbss) != 0 ? ADDR(.tbss) + SIZEOF(.tbss) : ADDR(.tdata) + SIZEOF(.tdata));
PROVIDE(opgain_tls_alignment = MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)));
