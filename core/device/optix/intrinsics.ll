; The calls that an OptiX program can make. intrinsics.py describes them, and ../llvm/common.ll the conventions.
; Each is a comment until pipeline.py takes the "// optix" away, since Taichi loads what it compiles into CUDA,
; which does not know these functions.

define void @wavelight_optix_launch_index(i32* %out) alwaysinline {
  %value = call i32 asm sideeffect "// optix call ($0), _optix_get_launch_index_x, ();", "=r"()
  store i32 %value, i32* %out
  ret void
}

define void @wavelight_optix_primitive(i32* %out) alwaysinline {
  %value = call i32 asm sideeffect "// optix call ($0), _optix_read_primitive_idx, ();", "=r"()
  store i32 %value, i32* %out
  ret void
}

define void @wavelight_optix_instance(i32* %out) alwaysinline {
  %value = call i32 asm sideeffect "// optix call ($0), _optix_read_instance_id, ();", "=r"()
  store i32 %value, i32* %out
  ret void
}

define void @wavelight_optix_distance(float* %out) alwaysinline {
  %value = call float asm sideeffect "// optix call ($0), _optix_get_ray_tmax, ();", "=f"()
  store float %value, float* %out
  ret void
}

define void @wavelight_optix_barycentrics(float* %out0, float* %out1) alwaysinline {
  %both = call {float, float} asm sideeffect "// optix call ($0, $1), _optix_get_triangle_barycentrics, ();", "=f,=f"()
  %u = extractvalue {float, float} %both, 0
  store float %u, float* %out0
  %v = extractvalue {float, float} %both, 1
  store float %v, float* %out1
  ret void
}

define void @wavelight_optix_get_payload(i32* %in, i32* %out) alwaysinline {
  %index = load i32, i32* %in
  %word = call i32 asm sideeffect "// optix call ($0), _optix_get_payload, ($1);", "=r,r"(i32 %index)
  store i32 %word, i32* %out
  ret void
}

define void @wavelight_optix_set_payload(i32* %in0, i32* %in1) alwaysinline {
  %index = load i32, i32* %in0
  %word = load i32, i32* %in1
  call void asm sideeffect "// optix call _optix_set_payload, ($0, $1);", "r,r"(i32 %index, i32 %word)
  ret void
}

define void @wavelight_optix_ignore_intersection() alwaysinline {
  call void asm sideeffect "// optix call _optix_ignore_intersection, ();", ""()
  ret void
}

define void @wavelight_optix_report_intersection(float* %in) alwaysinline {
  %t = load float, float* %in
  %accepted = call i32 asm sideeffect "// optix call ($0), _optix_report_intersection_0, ($1, $2);", "=r,f,r"(float %t, i32 0)
  ret void
}

; The call takes and returns 32 words of payload, however few are in use. Its other operands are the payload's
; type, the tree, the ray with its two ends and its time, the visibility mask, the flags, the offset and the
; stride in the binding table, the miss program, and the number of words.
define void @wavelight_optix_trace(i64* %tree, float* %ox, float* %oy, float* %oz, float* %dx, float* %dy, float* %dz, float* %t_max, i32* %flags, i32* %in0, i32* %in1, i32* %in2, i32* %in3, i32* %in4, i32* %in5, i32* %in6, i32* %out0, i32* %out1, i32* %out2, i32* %out3, i32* %out4, i32* %out5, i32* %out6) alwaysinline {
  %tree.value = load i64, i64* %tree
  %ox.value = load float, float* %ox
  %oy.value = load float, float* %oy
  %oz.value = load float, float* %oz
  %dx.value = load float, float* %dx
  %dy.value = load float, float* %dy
  %dz.value = load float, float* %dz
  %t_max.value = load float, float* %t_max
  %flags.value = load i32, i32* %flags
  %in0.value = load i32, i32* %in0
  %in1.value = load i32, i32* %in1
  %in2.value = load i32, i32* %in2
  %in3.value = load i32, i32* %in3
  %in4.value = load i32, i32* %in4
  %in5.value = load i32, i32* %in5
  %in6.value = load i32, i32* %in6
  %payload = call {i32, i32, i32, i32, i32, i32, i32} asm sideeffect
    "// optix { .reg .b32 spare<25>; call ($0, $1, $2, $3, $4, $5, $6, spare0, spare1, spare2, spare3, spare4, spare5, spare6, spare7, spare8, spare9, spare10, spare11, spare12, spare13, spare14, spare15, spare16, spare17, spare18, spare19, spare20, spare21, spare22, spare23, spare24), _optix_trace_typed_32, ($7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $15, $17, $18, $7, $19, $7, $20, $21, $22, $23, $24, $25, $26, $27, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7, $7); }",
    "=r,=r,=r,=r,=r,=r,=r,r,l,f,f,f,f,f,f,f,f,r,r,r,r,r,r,r,r,r,r,r,~{memory}"
    (i32 0, i64 %tree.value, float %ox.value, float %oy.value, float %oz.value, float %dx.value, float %dy.value, float %dz.value,
     float 0.0, float %t_max.value, i32 255, i32 %flags.value, i32 1, i32 7,
     i32 %in0.value, i32 %in1.value, i32 %in2.value, i32 %in3.value, i32 %in4.value, i32 %in5.value, i32 %in6.value)
  %word0 = extractvalue {i32, i32, i32, i32, i32, i32, i32} %payload, 0
  store i32 %word0, i32* %out0
  %word1 = extractvalue {i32, i32, i32, i32, i32, i32, i32} %payload, 1
  store i32 %word1, i32* %out1
  %word2 = extractvalue {i32, i32, i32, i32, i32, i32, i32} %payload, 2
  store i32 %word2, i32* %out2
  %word3 = extractvalue {i32, i32, i32, i32, i32, i32, i32} %payload, 3
  store i32 %word3, i32* %out3
  %word4 = extractvalue {i32, i32, i32, i32, i32, i32, i32} %payload, 4
  store i32 %word4, i32* %out4
  %word5 = extractvalue {i32, i32, i32, i32, i32, i32, i32} %payload, 5
  store i32 %word5, i32* %out5
  %word6 = extractvalue {i32, i32, i32, i32, i32, i32, i32} %payload, 6
  store i32 %word6, i32* %out6
  ret void
}
