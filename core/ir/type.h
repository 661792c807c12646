// Types. They are immutable and interned in their context, so equal types are the same pointer.
// Constructors copy the arrays that they are given, and check nothing but nesting.
#ifndef BUFD_CORE_IR_TYPE_H
#define BUFD_CORE_IR_TYPE_H

#include "core/ir/context.h"

// A size, stride or offset that is known only at run time.
#define DYNAMIC INT64_MIN
enum { UNRANKED = -1 };
enum { WIDEST_INTEGER = (1 << 24) - 1 };

typedef enum TypeKind {
  TYPE_INTEGER,
  TYPE_INDEX,
  TYPE_FLOAT,
  TYPE_NONE,
  TYPE_COMPLEX,
  TYPE_VECTOR,
  TYPE_TENSOR,
  TYPE_MEMREF,
  TYPE_TUPLE,
  TYPE_FUNCTION,
  TYPE_DIALECT,
} TypeKind;

typedef enum Signedness { SIGNLESS, SIGNED, UNSIGNED } Signedness;

typedef struct Types {
  const Type *const *items;
  uint32_t count;
} Types;

typedef VEC(const Type *) TypeVec;
#define TYPES_OF(vec) ((Types){(vec).items, (vec).count})

// Fields that a kind does not use are zero.
struct Type {
  TypeKind kind;
  uint32_t width;           // Integer, float: in bits.
  Signedness signedness;    // Integer.
  int32_t rank;             // Vector, tensor, memref. The last two may be UNRANKED.
  const int64_t *shape;     // `rank` sizes.
  const bool *scalable;     // Vector: `rank` flags, or NULL when none is set.
  const Type *element;      // Complex, vector, tensor, memref.
  const Attr *encoding;     // Tensor; may be NULL.
  const Attr *layout;       // Memref; NULL for the identity, however that was spelt.
  const Attr *memory_space; // Memref; NULL for the default, which includes the integer 0.
  Types inputs, results;    // Function. A tuple's members are its `inputs`.
  Str text;                 // Float: the keyword, as "bf16". Dialect: all that follows the '!'.

  // Set by type_intern.
  bool is_tensor_like, is_buffer; // A tensor or a memref, or a type from Context.type_pairs.
  uint32_t id;                    // Dense, from 0, in order of creation.
  uint32_t depth;                 // Of nested types and attributes, 1 for a leaf.
};

// The general constructor. To change a field of a type, copy the struct and intern the copy.
const Type *type_intern(Context *ctx, const Type *description);

const Type *type_index(Context *ctx);
const Type *type_none(Context *ctx);
const Type *type_integer(Context *ctx, uint32_t width); // Signless.
const Type *type_float(Context *ctx, Str keyword);      // NULL if no float type has that name.
// index, i32, ui8, f16 and so on. NULL for any other word. A width above WIDEST_INTEGER comes back
// as some other that is.
const Type *type_scalar_named(Context *ctx, Str keyword);
const Type *type_vector(Context *ctx, int32_t rank, const int64_t *shape, const Type *element);
const Type *type_tensor(Context *ctx, int32_t rank, const int64_t *shape, const Type *element);
const Type *type_memref(Context *ctx, int32_t rank, const int64_t *shape, const Type *element,
                        const Attr *layout, const Attr *memory_space);
const Type *type_function(Context *ctx, Types inputs, Types results);

// The buffer-like type that a dialect's tensor-like type becomes.
const Type *type_paired_buffer(Context *ctx, const Type *tensor_like);

// A vector, tensor or memref with another element type. Any other type gives `element` itself.
const Type *type_with_element(Context *ctx, const Type *type, const Type *element);
const Type *type_with_layout(Context *ctx, const Type *memref, const Attr *layout);

static inline bool type_is_tensor(const Type *type) {
  return type->kind == TYPE_TENSOR;
}
static inline bool type_is_memref(const Type *type) {
  return type->kind == TYPE_MEMREF;
}
// What passes ask where they need no shape or layout. A dialect's type has rank 0 and no element.
static inline bool type_is_tensor_like(const Type *type) {
  return type->is_tensor_like;
}
static inline bool type_is_buffer(const Type *type) {
  return type->is_buffer;
}
static inline bool type_is_shaped(const Type *type) {
  return type->kind == TYPE_VECTOR || type->kind == TYPE_TENSOR || type->kind == TYPE_MEMREF;
}
static inline bool type_is_signless(const Type *type, uint32_t width) {
  return type->kind == TYPE_INTEGER && type->signedness == SIGNLESS && type->width == width;
}
static inline const Type *type_element_or_self(const Type *type) {
  return type_is_shaped(type) ? type->element : type;
}

static inline uint32_t count_dynamic(const int64_t *entries, size_t count) {
  uint32_t dynamic = 0;
  for (size_t i = 0; i < count; i++)
    dynamic += entries[i] == DYNAMIC;
  return dynamic;
}

uint32_t type_dynamic_dims(const Type *shaped);
bool type_has_static_shape(const Type *shaped);

// DYNAMIC when the shape is not static or the count overflows.
int64_t type_element_count(const Type *shaped);

bool type_same_shape(const Type *a, const Type *b);

// The two could be the same at run time: either is unranked, or no two static sizes differ.
bool type_compatible_shape(const Type *a, const Type *b);

bool types_equal(Types a, Types b);

// Arithmetic on sizes: DYNAMIC goes through, and is also what an overflow gives.
int64_t size_add(int64_t a, int64_t b);
int64_t size_multiply(int64_t a, int64_t b);

#endif
