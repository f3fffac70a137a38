/* GIO's gzip decompressor stops silently after the first member, and bgzip files and concatenated
 * ones have many. This one goes on. */
#include "io/read/gunzip.h"

#include "core/error.h"

/* gzip's own ceiling is 1,032 times. Counts that are 99% zeros shrink about 100 times. */
#define MAX_EXPANSION 500
#define UNQUESTIONED_BYTES ((guint64)32 << 20)

struct _NmcGunzip {
    GObject parent;
    GConverter *member;
    gboolean between_members;
    guint64 n_read;
    guint64 n_written;
};

static GConverterResult convert(GConverter *converter, const void *in, gsize in_size, void *out,
                                gsize out_size, GConverterFlags flags, gsize *n_read,
                                gsize *n_written, GError **error)
{
    NmcGunzip *self = NMC_GUNZIP(converter);
    if (self->between_members && in_size == 0 && (flags & G_CONVERTER_INPUT_AT_END)) {
        *n_read = *n_written = 0;
        return G_CONVERTER_FINISHED;
    }
    if (self->n_written > UNQUESTIONED_BYTES && nmc_gunzip_get_expansion(self) > MAX_EXPANSION) {
        nmc_error_set(error, NMC_ERROR_LIMIT,
                      "the gzip file expands more than %d times, which measurements do not; if it "
                      "is sound, unpack it first",
                      MAX_EXPANSION);
        return G_CONVERTER_ERROR;
    }
    const GConverterResult result = g_converter_convert(self->member, in, in_size, out, out_size,
                                                        flags, n_read, n_written, error);
    if (result == G_CONVERTER_FINISHED)
        g_converter_reset(self->member);
    if (result != G_CONVERTER_ERROR) {
        self->between_members = result == G_CONVERTER_FINISHED;
        self->n_read += *n_read;
        self->n_written += *n_written;
    }
    return result == G_CONVERTER_FINISHED ? G_CONVERTER_CONVERTED : result;
}

static void reset(GConverter *converter)
{
    g_converter_reset(NMC_GUNZIP(converter)->member);
    NMC_GUNZIP(converter)->between_members = FALSE;
}

static void converter_init(GConverterIface *iface)
{
    iface->convert = convert;
    iface->reset = reset;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(NmcGunzip, nmc_gunzip, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_CONVERTER, converter_init))

static void nmc_gunzip_finalize(GObject *object)
{
    g_object_unref(NMC_GUNZIP(object)->member);
    G_OBJECT_CLASS(nmc_gunzip_parent_class)->finalize(object);
}

static void nmc_gunzip_class_init(NmcGunzipClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = nmc_gunzip_finalize;
}

static void nmc_gunzip_init(NmcGunzip *self)
{
    self->member = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
}

NmcGunzip *nmc_gunzip_new(void)
{
    return g_object_new(nmc_gunzip_get_type(), NULL);
}

/* Bytes given for each byte taken, so far. */
double nmc_gunzip_get_expansion(const NmcGunzip *self)
{
    return (double)(self->n_written + 1) / (double)(self->n_read + 1);
}
