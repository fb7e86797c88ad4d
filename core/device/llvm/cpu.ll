; The intrinsics of the CPU, where a warp is a single thread. See common.ll.

; Word by word. Given a vector, LLVM multiplies the integer beside a vec3 along with it. As a float that is a
; denormal, which takes many times as long.
define void @wavelight_load4(i32** %address, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %first = load i32*, i32** %address
  %second = getelementptr inbounds i32, i32* %first, i32 1
  %third = getelementptr inbounds i32, i32* %first, i32 2
  %fourth = getelementptr inbounds i32, i32* %first, i32 3
  %x = load i32, i32* %first
  %y = load i32, i32* %second
  %z = load i32, i32* %third
  %w = load i32, i32* %fourth
  store i32 %x, i32* %out0
  store i32 %y, i32* %out1
  store i32 %z, i32* %out2
  store i32 %w, i32* %out3
  ret void
}

declare void @llvm.prefetch.p0i8(i8*, i32, i32, i32)
define void @wavelight_prefetch(i8** %address) alwaysinline {
  %first = load i8*, i8** %address
  %second = getelementptr i8, i8* %first, i64 47
  call void @llvm.prefetch.p0i8(i8* %first, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0i8(i8* %second, i32 0, i32 3, i32 1)
  ret void
}

; In a struct, for the reason given at `new_warp_memory`.
define void @wavelight_new_stacks(i8** %out) alwaysinline {
  %entries = alloca {[32 x [192 x i32]]}, align 16
  %bytes = bitcast {[32 x [192 x i32]]}* %entries to i8*
  call void @llvm.lifetime.start.p0i8(i64 -1, i8* %bytes)
  store i8* %bytes, i8** %out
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
