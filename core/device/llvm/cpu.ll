; The intrinsics of the CPU, where a warp is a single thread. See common.ll.

define void @wavelight_load4(<4 x i32>** %address, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %source = load <4 x i32>*, <4 x i32>** %address
  %words = load <4 x i32>, <4 x i32>* %source, align 16
  %x = extractelement <4 x i32> %words, i32 0
  %y = extractelement <4 x i32> %words, i32 1
  %z = extractelement <4 x i32> %words, i32 2
  %w = extractelement <4 x i32> %words, i32 3
  store i32 %x, i32* %out0
  store i32 %y, i32* %out1
  store i32 %z, i32* %out2
  store i32 %w, i32* %out3
  ret void
}

define void @wavelight_unpack_bytes(i32* %in, float* %out0, float* %out1, float* %out2, float* %out3) alwaysinline {
  %word = load i32, i32* %in
  %bytes = bitcast i32 %word to <4 x i8>
  %reals = uitofp <4 x i8> %bytes to <4 x float>
  %x = extractelement <4 x float> %reals, i32 0
  %y = extractelement <4 x float> %reals, i32 1
  %z = extractelement <4 x float> %reals, i32 2
  %w = extractelement <4 x float> %reals, i32 3
  store float %x, float* %out0
  store float %y, float* %out1
  store float %z, float* %out2
  store float %w, float* %out3
  ret void
}

define void @wavelight_memory_fence() alwaysinline {
  fence seq_cst
  ret void
}

define void @wavelight_lane(i32* %out) alwaysinline {
  store i32 0, i32* %out
  ret void
}

define void @wavelight_active_lanes(i32* %out) alwaysinline {
  store i32 1, i32* %out
  ret void
}

define void @wavelight_ballot(i32* %in, i32* %out) alwaysinline {
  %word = load i32, i32* %in
  %vote = icmp ne i32 %word, 0
  %votes = zext i1 %vote to i32
  store i32 %votes, i32* %out
  ret void
}

define void @wavelight_shuffle(i32* %lanes, i32* %in, i32* %source, i32* %out) alwaysinline {
  %mine = load i32, i32* %in
  store i32 %mine, i32* %out
  ret void
}

declare float @llvm.sqrt.f32(float)
define void @wavelight_sqrt(float* %in, float* %out) alwaysinline {
  %square = load float, float* %in
  %root = call float @llvm.sqrt.f32(float %square)
  store float %root, float* %out
  ret void
}

; Always the largest size, since the inliner would free an array of any other as this function returns.
; A struct of long words, since it would also give all bare arrays of one type the same memory.
define void @wavelight_new_warp_memory(i32* %in, i8** %out) alwaysinline {
  %memory = alloca {[1024 x i64]}, align 16
  %bytes = bitcast {[1024 x i64]}* %memory to i8*
  call void @llvm.lifetime.start.p0i8(i64 -1, i8* %bytes)
  store i8* %bytes, i8** %out
  ret void
}

define void @wavelight_warp_atomic_min(i32 addrspace(3)** %address, i32* %in) alwaysinline {
  %target = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %value = load i32, i32* %in
  %old = load i32, i32 addrspace(3)* %target
  %is_less = icmp slt i32 %value, %old
  %least = select i1 %is_less, i32 %value, i32 %old
  store i32 %least, i32 addrspace(3)* %target
  ret void
}

define void @wavelight_warp_atomic_add(i32 addrspace(3)** %address, i32* %in, i32* %out) alwaysinline {
  %target = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %amount = load i32, i32* %in
  %old = load i32, i32 addrspace(3)* %target
  %sum = add i32 %old, %amount
  store i32 %sum, i32 addrspace(3)* %target
  store i32 %old, i32* %out
  ret void
}

define void @wavelight_sync_warp() alwaysinline {
  ret void
}
