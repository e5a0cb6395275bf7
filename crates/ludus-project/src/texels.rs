//! A texture's numbers as a picture: the channel, the range, and the text of one texel.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Channel {
    #[default]
    Color,
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mapping {
    pub channel: Channel,
    /// The values that show as black and white. With `None`, they are the least and the greatest.
    pub range: Option<[f32; 2]>,
    pub exposure_stops: f32,
}

#[derive(Clone, Debug)]
pub struct Values {
    pub size: [u32; 2],
    pub texels: Vec<[f32; 4]>,
    pub channels: usize,
    /// For depth: what it holds where nothing was drawn.
    pub background: Option<f32>,
}

const NOT_FINITE: [u8; 3] = [255, 0, 255];

impl Channel {
    pub const ALL: [Self; 6] = [Self::Color, Self::Red, Self::Green, Self::Blue, Self::Alpha, Self::Luminance];
}

impl Values {
    fn shown(&self, mapping: &Mapping) -> impl Iterator<Item = [f32; 3]> {
        let (channel, factor) =
            (if self.channels == 1 { Channel::Red } else { mapping.channel }, mapping.exposure_stops.exp2());
        self.texels.iter().map(move |&[red, green, blue, alpha]| {
            let grey = match channel {
                Channel::Color => return [red, green, blue].map(|value| value * factor),
                Channel::Red => red,
                Channel::Green => green,
                Channel::Blue => blue,
                Channel::Alpha => alpha,
                Channel::Luminance => 0.2126 * red + 0.7152 * green + 0.0722 * blue,
            };
            [grey * factor; 3]
        })
    }

    /// Of the finite values that are shown, less a depth's background.
    fn measured(&self, mapping: &Mapping) -> [f32; 2] {
        let drawn = self.shown(mapping).zip(&self.texels).filter(|(_, texel)| Some(texel[0]) != self.background);
        let finite = drawn.flat_map(|(shown, _)| shown).filter(|value| value.is_finite());
        finite.map(|value| [value; 2]).reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])]).unwrap_or([0.0, 1.0])
    }

    /// Also returns the range that it used. What is not finite is magenta.
    pub fn picture(&self, mapping: &Mapping) -> (Vec<[u8; 3]>, [f32; 2]) {
        let range @ [black, white] = mapping.range.unwrap_or_else(|| self.measured(mapping));
        let level = |value: f32| {
            if white == black { f32::from(value >= white && value != 0.0) } else { (value - black) / (white - black) }
        };
        let color = |shown: [f32; 3]| match shown.iter().all(|value| value.is_finite()) {
            true => shown.map(|value| (255.0 * level(value)).round() as u8),
            false => NOT_FINITE,
        };
        (self.shown(mapping).map(color).collect(), range)
    }

    /// The stored values of one texel, or `None` outside the texture.
    pub fn probe(&self, [x, y]: [u32; 2]) -> Option<&[f32]> {
        (x < self.size[0] && y < self.size[1])
            .then(|| &self.texels[y as usize * self.size[0] as usize + x as usize][..self.channels])
    }
}
