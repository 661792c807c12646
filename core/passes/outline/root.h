// The mark that outlining leaves on a parent, and by which its wrappers are found again.
#ifndef BUFD_CORE_PASSES_OUTLINE_ROOT_H
#define BUFD_CORE_PASSES_OUTLINE_ROOT_H

#define DEFAULT_ROOT_ATTRIBUTE "laksa.root"

#endif
