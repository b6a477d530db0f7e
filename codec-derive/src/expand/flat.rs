//! The items of a type whose values may all have one size. Whether they do is for its fields' constants to say.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Generics, Type};

use super::field::field_codec;
use super::inlined_in_release;
use crate::borrowing::reads_without_lending;
use crate::lints::{own, own_member};
use crate::model::{Body, Field, Model};
use crate::spelling::{bare, is_named, path_of};

/// Standard types whose size varies. Leaving out the items for these only saves compile time.
const VARYING: &[&str] = &[
    "u16", "u32", "u64", "u128", "usize", "i16", "i32", "i64", "i128", "isize", "char", "String", "Vec", "Option",
    "Box", "Rc", "Arc", "Cow", "HashMap", "BTreeMap", "HashSet", "BTreeSet",
];

/// The indexes that take one byte.
const MAX_VARIANTS: usize = 0x80;

pub(super) fn may_be_flat(model: &Model) -> bool {
    if model.attributes.via.is_some() || model.packing.is_some() || may_be_unsized(model.generics) {
        return false;
    }
    let is_plain = |field: &Field| {
        field.is_written()
            && field.attributes.via.is_none()
            && !reads_without_lending(model, field)
            && !varies(field.ty)
    };
    match &model.body {
        Body::Struct(fields) => !fields.is_empty() && fields.iter().all(is_plain),
        Body::Enum(variants) => {
            (1..=MAX_VARIANTS).contains(&variants.len()) && variants.iter().all(|variant| variant.fields.is_empty())
        }
    }
}

fn may_be_unsized(generics: &Generics) -> bool {
    let mut tokens = generics.params.to_token_stream().into_iter().chain(generics.where_clause.to_token_stream());
    tokens.any(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == '?'))
}

fn varies(ty: &Type) -> bool {
    match bare(ty) {
        Type::Reference(_) => true,
        Type::Tuple(tuple) => tuple.elems.iter().any(varies),
        Type::Array(array) => varies(&array.elem),
        _ => path_of(ty).is_some_and(|path| VARYING.iter().any(|name| is_named(path, name))),
    }
}

pub(super) fn codec_items(model: &Model) -> Option<TokenStream> {
    let (flat, write) = match &model.body {
        _ if !may_be_flat(model) => return None,
        Body::Struct(fields) => {
            let codecs: Vec<_> = fields.iter().map(field_codec).collect();
            let members = fields.iter().map(|field| own_member(&field.member));
            (quote!(of(0) #(.and(<#codecs>::FLAT))*), quote!(#(<#codecs>::put_flat(__tw_room, &self.#members);)*))
        }
        Body::Enum(variants) => {
            let indexes = 0u8..;
            let idents = variants.iter().map(|variant| own(variant.ident));
            let arms = indexes.zip(idents).map(|(index, ident)| quote!(Self::#ident { .. } => #index));
            (quote!(of(1)), quote!(__tw_room.put(&[match *self { #(#arms,)* }]);))
        }
    };
    let inlined = inlined_in_release();
    let verbatim = verbatim(model);
    Some(quote! {
        const FLAT: __tuplewire::Flat = __tuplewire::Flat::#flat.named();
        #verbatim

        #inlined
        fn write_flat(&self, __tw_room: &mut __tuplewire::Room<'_>) {
            #write
        }
    })
}

fn verbatim(model: &Model) -> Option<TokenStream> {
    let Body::Struct(fields) = &model.body else { return None };
    let members = fields.iter().map(|field| own_member(&field.member));
    let codecs = fields.iter().map(field_codec);
    Some(quote!(
        const VERBATIM: __tuplewire::Verbatim<Self> = __tuplewire::verbatim!(#(#members: <#codecs>::VERBATIM),*);
    ))
}

pub(super) fn decode_items(model: &Model) -> Option<TokenStream> {
    let read = match &model.body {
        _ if !may_be_flat(model) => return None,
        Body::Struct(fields) => {
            let members = fields.iter().map(|field| own_member(&field.member));
            let codecs = fields.iter().map(field_codec);
            quote!(Self { #(#members: <#codecs>::get_flat(__tw_input)),* })
        }
        Body::Enum(variants) => {
            let count = variants.len() as u8;
            let values = variants.iter().map(|variant| own(variant.ident)).map(|ident| quote!(Self::#ident {}));
            let patterns = (0..count - 1).map(|index| quote!(#index)).chain([quote!(_)]);
            quote!(match __tw_input.below(#count) { #(#patterns => #values,)* })
        }
    };
    let inlined = inlined_in_release();
    Some(quote! {
        #inlined
        fn read_flat(__tw_input: &mut __tuplewire::FlatSource<'_>) -> Self {
            #read
        }
    })
}
